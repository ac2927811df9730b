// Package lstsq solves least squares exactly and forecasts gradient descent on
// it, all from one factorisation.
//
// [New] reads the data once and keeps the triangle R of the QR factorisation of
// [X y], where X is the design matrix. Since ‖Xw − y‖ = ‖R·(w, −1)‖ for every w,
// R can stand in for the data:
//
//   - [Factor.Compressed] returns it as a small data set with the same loss and
//     gradient, so that a step of descent no longer depends on the rows.
//   - [Factor.Solve] finds the rank and the weights that descent from zero tends
//     to. The [Solution] names dependent columns, gives standard errors and
//     tells a run how far it is from the optimum.
//   - [Factor.RidgePath] gives the weights for any ridge penalty, each at the cost
//     of one step.
//   - [Solution.Forecast] finds the spectrum of the Hessian, and with it the
//     stable rates and the state of descent at any step, in closed form.
//
// With more features than rows, a ridge penalty is solved for in a rotation of the
// weights that leaves only as many features as rows.
//
// The loss is always the mean squared error, by any weights of the rows, plus l2·‖w‖² under a ridge penalty.
// No result depends on the number of cores.
package lstsq
