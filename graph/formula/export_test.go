package formula

// FunctionNames lists the functions that can be typed.
var FunctionNames = functionNames
