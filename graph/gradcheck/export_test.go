package gradcheck

// Worst lets the tests see the order in which a report lists its coordinates.
var Worst = (*Report).worst
