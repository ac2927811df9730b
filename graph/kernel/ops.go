package kernel

// The operations on pairs of elements. A comparison gives 1 or 0, and in Max and Min a NaN wins.
var (
	Plus         = ops["+"]
	Minus        = ops["-"]
	Times        = ops["⊙"]
	Over         = ops["÷"]
	Power        = ops["^"]
	Less         = ops["<"]
	LessEqual    = ops["<="]
	Greater      = ops[">"]
	GreaterEqual = ops[">="]
	Equal        = ops["=="]
	NotEqual     = ops["!="]
	Max          = ops["max"]
	Min          = ops["min"]
)

// These multiply the second operand, y, by a function of the first, x.
var (
	Keep          = ops["keep"]     // x·y, but 0 where x is, even if y is infinite or NaN
	IfPositive    = ops["if>0"]     // (x > 0)·y
	IfNotNegative = ops["if>=0"]    // (x ≥ 0)·y
	TanhSlope     = ops["dtanh"]    // (1 − x²)·y
	SigmoidSlope  = ops["dsigmoid"] // (1 − x)·x·y
)

// The operations on single elements.
var (
	Copy     = ops["copy"]
	Abs      = ops["abs"]
	Sign     = ops["sign"]
	Ceil     = ops["ceil"]
	Floor    = ops["floor"]
	Sqrt     = ops["sqrt"]
	Sin      = ops["sin"]
	Cos      = ops["cos"]
	Exp      = ops["exp"]
	Expm1    = ops["expm1"]
	Log      = ops["ln"]
	Log2     = ops["log2"]
	Log1p    = ops["log1p"]
	Tanh     = ops["tanh"]
	Sigmoid  = ops["sigmoid"]
	Softplus = ops["softplus"]
)
