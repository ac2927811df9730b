"""Time descent's peers on one job, which the bench command gives as JSON.

Prints each peer's median seconds and a check: a loss or a sum that must equal
descent's. Warm-up and compilation are left out, except in the compile job.
"""

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import jax
import numpy as np
import pandas
import polars
import scipy.linalg
import scipy.optimize
import torch
from scipy.special import logsumexp
from sklearn import linear_model
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import LinearSVC
from statsmodels.regression.quantile_regression import QuantReg

jax.config.update("jax_enable_x64", True)

Timing = dict[str, float]
Job = SimpleNamespace

FAR_BEHIND = 3  # times a rival's seconds: a solver so slow is not worth tightening further

JAX = SimpleNamespace(
    tanh=jax.numpy.tanh,
    relu=jax.nn.relu,
    softplus=jax.nn.softplus,
    exp=jax.numpy.exp,
    log1p=jax.numpy.log1p,
    huber=lambda z, y: jax.numpy.where(abs(z - y) > 1, abs(z - y) - 0.5, 0.5 * (z - y) ** 2).mean(),
    entropy=lambda z, y: -jax.numpy.take_along_axis(jax.nn.log_softmax(z), y[:, None], 1).mean(),
)
TORCH = SimpleNamespace(
    tanh=torch.tanh,
    relu=torch.relu,
    softplus=torch.nn.functional.softplus,
    exp=torch.exp,
    log1p=torch.log1p,
    huber=torch.nn.functional.huber_loss,
    entropy=torch.nn.functional.cross_entropy,
)


def loss(model: str, lib: Any, p: Any, x: Any, y: Any) -> Any:
    if model.startswith("mlp"):
        for w, b in zip(p[:-2:2], p[1:-2:2], strict=True):
            x = getattr(lib, model.removeprefix("mlp-"))(x @ w + b)
        return ((x @ p[-2] + p[-1] - y) ** 2).mean()
    z = x @ p[0]
    losses: dict[str, Callable[[], Any]] = {
        "linear": lambda: ((z - y) ** 2).mean(),
        "logistic": lambda: (lib.softplus(z) - y * z).mean(),
        "softmax": lambda: lib.entropy(z, y),
        "huber": lambda: lib.huber(z, y),
        "formula": lambda: lib.log1p((z - y) ** 2).mean(),
        "poisson": lambda: (lib.exp(z) - y * z).mean(),
    }
    return losses[model]()


def load(job: Job) -> tuple[list[Any], Any, Any]:
    """Return the parameters, X and y, which descent wrote one after another."""
    x, y, flat = np.split(np.fromfile(job.path, "<f8"), [job.rows * job.cols, job.rows * (job.cols + 1)])
    x = x.reshape(job.rows, job.cols)
    if job.model == "softmax" and flat.size:
        return [flat.reshape(job.cols, -1)], x, y.astype(np.int64)
    if not job.hidden:
        return [flat], x, y
    shapes: list[tuple[int, ...]] = []
    for before, after in pairwise([job.cols, *job.hidden]):
        shapes += [(before, after), (after,)]
    shapes += [(job.hidden[-1],), ()]
    shapes[:2] = shapes[1::-1]  # descent's first bias is the first row of its matrix
    parts = np.split(flat, np.cumsum([np.prod(s, dtype=int) for s in shapes])[:-1])
    params = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
    params[:2] = params[1::-1]
    return params, x, y


def timed(run: Callable[[], Any]) -> Timing:
    check = float(run())
    times = []
    for _ in range(5):
        start = time.perf_counter()
        float(run())  # this also waits for JAX
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times), "check": check}


def per_step(job: Job, run: Callable[[int], Any]) -> Timing:
    """Check a short run, then time runs of about 0.2 s."""
    steps, first = job.check_steps, timed(partial(run, job.check_steps))
    trial = first
    while trial["seconds"] < 0.02:
        steps *= 8
        trial = timed(partial(run, steps))
    steps = max(job.check_steps, int(0.2 / trial["seconds"] * steps))
    # A run evaluates the gradient once more than it steps, to get the last loss.
    return {"seconds": timed(partial(run, steps))["seconds"] / (steps + 1), "check": first["check"]}


def jax_descent(model: str, steps: int, p: Any, x: Any, y: Any, rate: Any) -> Any:
    def step(p: Any, _: None) -> Any:
        value, grads = jax.value_and_grad(partial(loss, model, JAX))(p, x, y)
        return [v - rate * g for v, g in zip(p, grads, strict=True)], value

    return jax.lax.scan(step, p, length=steps + 1)[1][-1]


def torch_descent(job: Job, function: Any, params: Any, x: Any, y: Any, steps: int) -> Any:
    p = [torch.tensor(v, requires_grad=True) for v in params]
    for _ in range(steps + 1):
        value = function(p, x, y)
        grads = torch.autograd.grad(value, p)
        with torch.no_grad():
            for v, g in zip(p, grads, strict=True):
                v.sub_(g, alpha=job.rate)
    return value.detach()


def numpy_descent(job: Job, params: Any, x: Any, y: Any, steps: int) -> Any:
    w = params[0].copy()
    for _ in range(steps + 1):
        r = x @ w - y
        value = r @ r / len(y)
        w -= (2 * job.rate / len(y)) * (r @ x)
    return value


def step(job: Job) -> dict[str, Timing]:
    params, x, y = load(job)
    on_device = jax.device_put((params, x, y))
    jitted = jax.jit(jax_descent, static_argnums=(0, 1))
    timings = {"JAX": per_step(job, lambda steps: jitted(job.model, steps, *on_device, job.rate))}
    if job.model == "linear":
        timings["NumPy"] = per_step(job, partial(numpy_descent, job, params, x, y))
    eager = partial(loss, job.model, TORCH)
    tensors = torch.tensor(x), torch.tensor(y)
    timings["PyTorch"] = per_step(job, partial(torch_descent, job, eager, params, *tensors))
    try:
        timings["torch.compile"] = per_step(job, partial(torch_descent, job, torch.compile(eager), params, *tensors))
    except RuntimeError as error:  # it needs a C++ compiler that PyTorch accepts
        print(f"torch.compile was not timed: {str(error)[:200]}", file=sys.stderr)
    return timings


def sweep(job: Job) -> dict[str, Timing]:
    params, x, y = load(job)
    steps, rates = 5000, np.geomspace(1e-5, 1e-2, 64)
    jitted = jax.jit(jax.vmap(partial(jax_descent, "linear", steps), in_axes=(None, None, None, 0)))
    on_device = jax.device_put((params, x, y, rates))

    def on_gram_matrix() -> Any:
        gram, moment = x.T @ x / len(y), (x.T @ y / len(y))[:, None]
        w = np.zeros((job.cols, len(rates)))
        for _ in range(steps + 1):
            half_gradient = gram @ w - moment
            values = np.einsum("ij,ij->j", w, half_gradient - moment)
            w -= 2 * rates * half_gradient
        return (values + y @ y / len(y)).sum()

    return {"JAX": timed(lambda: jitted(*on_device).sum()), "NumPy by hand on XᵀX": timed(on_gram_matrix)}


def solve(job: Job) -> dict[str, Timing]:
    _, x, y = load(job)
    tx, ty = torch.tensor(x), torch.tensor(y)[:, None]
    return {
        "NumPy": timed(lambda: (np.linalg.lstsq(x, y)[0] ** 2).sum()),
        "SciPy": timed(lambda: (scipy.linalg.lstsq(x, y, lapack_driver="gelsy", check_finite=False)[0] ** 2).sum()),
        "PyTorch": timed(lambda: (torch.linalg.lstsq(tx, ty)[0] ** 2).sum()),
    }


def sklearn_fit(job: Job, x: Any, y: Any, solver: str, tol: float) -> Timing:
    """Time one fit. Its check is the loss that it reached, as descent defines that."""
    options = {"solver": solver, "tol": tol, "max_iter": 2000}
    if job.model == "poisson":
        peer = PoissonRegressor(alpha=2 * job.l2, **options)
    else:
        peer = LogisticRegression(C=1 / (2 * job.l2 * job.rows) if job.l2 else np.inf, **options)
    start = time.perf_counter()
    peer.fit(x, y)
    seconds = time.perf_counter() - start
    z = x @ peer.coef_.T + peer.intercept_
    if job.model == "poisson":
        losses = np.exp(z) - y * z
    elif job.model == "logistic":
        losses = np.logaddexp(0, z[:, 0]) - y * z[:, 0]
    else:
        losses = logsumexp(z, axis=1) - z[np.arange(job.rows), y.astype(int)]
    return {"seconds": seconds, "check": float(losses.mean() + job.l2 * (peer.coef_**2).sum())}


def answer(job: Job) -> dict[str, Timing]:
    """Give each solver standardised features, and the loosest tolerance that gets it to the least loss."""
    _, x, y = load(job)
    fit = partial(sklearn_fit, job, (x - x.mean(axis=0)) / x.std(axis=0), y)
    warnings.simplefilter("ignore")  # of the tolerances that are too loose or too tight
    least = fit("newton-cholesky", 1e-12)["check"]
    timings: dict[str, Timing] = {}
    for solver in ["newton-cholesky", "lbfgs"] + ([] if job.model == "poisson" else ["newton-cg"]):
        for tol in np.geomspace(1e-3, 1e-9, 7):
            trial = fit(solver, tol)
            if any(trial["seconds"] > FAR_BEHIND * rival["seconds"] for rival in timings.values()):
                break
            if trial["check"] - least <= job.gap * abs(least):
                seconds = statistics.median(fit(solver, tol)["seconds"] for _ in range(5))
                timings[f"scikit-learn {solver}"] = {"seconds": seconds, "check": least}
                break
    return timings


def kinks(job: Job) -> dict[str, Timing]:
    """Time the usual solver of a support-vector machine or of a median regression."""
    _, x, y = load(job)
    x = (x - x.mean(axis=0)) / x.std(axis=0) if job.model == "absolute" else x / x.std(axis=0)
    warnings.simplefilter("ignore")  # of QuantReg's cap on its steps

    def hinge() -> Any:
        peer = LinearSVC(loss="hinge", C=1 / (2 * job.l2 * job.rows), tol=1e-6, max_iter=10**6, fit_intercept=False)
        w = peer.fit(x, y).coef_[0]
        return np.maximum(0, 1 - (2 * y - 1) * (x @ w)).mean() + job.l2 * w @ w

    def absolute() -> Any:
        return np.abs(QuantReg(y, np.c_[np.ones(job.rows), x]).fit(0.5).resid).mean()

    return {"LinearSVC": timed(hinge)} if job.model == "hinge" else {"statsmodels": timed(absolute)}


def auto(job: Job) -> dict[str, Timing]:
    """Time the estimator that makes the same choice, on standardised features. Its check is its test score."""
    _, x, y = load(job)
    x, n = (x - x.mean(axis=0)) / x.std(axis=0), job.rows - job.test_rows
    warnings.simplefilter("ignore")  # of defaults that will change, and of the network's cap
    peer = {
        "ridge": linear_model.RidgeCV(alphas=np.geomspace(1e-3, 1e6, 20)),
        "lasso": linear_model.LassoCV(),
        "logistic": linear_model.LogisticRegressionCV(Cs=20, scoring="neg_log_loss"),
        "huber": linear_model.HuberRegressor(),
        "mlp": MLPRegressor(random_state=0),
    }[job.model]
    times: list[float] = []
    while len(times) < 5 and sum(times) < 5:
        start = time.perf_counter()
        peer.fit(x[:n], y[:n])
        times.append(time.perf_counter() - start)
    return {type(peer).__name__: {"seconds": statistics.median(times), "check": peer.score(x[n:], y[n:])}}


def fit_curve(curve: Job, method: str) -> Timing:
    """Time curve_fit at the loosest tolerance that gives six digits, or nearly as many as it ever gets."""
    *columns, y = np.split(np.fromfile(curve.path), len(curve.columns) + 1)
    x = np.concatenate(columns).reshape(len(y), -1).T.copy()
    left, right = curve.equation.split("=")
    names = vars(np) | dict(zip(curve.columns, x, strict=True)) | {"y": y}
    model = eval(f"lambda _, {', '.join(f'b{i + 1}' for i in range(len(curve.start)))}: {right}", names)
    fit = partial(scipy.optimize.curve_fit, model, None, eval(left, names), curve.start, method=method, maxfev=10**5)
    tols = np.geomspace(1e-6, 1e-15, 10)
    errors = [abs(fit(ftol=tol, xtol=tol, gtol=tol)[0] / curve.answer - 1).max() for tol in tols]
    tol = next(tol for tol, error in zip(tols, errors, strict=True) if error <= max(1e-6, 2 * min(errors)))
    return timed(lambda: np.log1p(abs(fit(ftol=tol, xtol=tol, gtol=tol)[0]).sum()))


def curves(job: Job) -> dict[str, Timing]:
    """MINPACK's lm is not relied on from NIST's far starts, so it only gets single curves."""
    warnings.simplefilter("ignore")  # of overflow on the way
    timings: dict[str, Timing] = {}
    for method in ["trf"] + (["lm"] if len(job.curves) == 1 else []):
        runs = [fit_curve(Job(**curve), method) for curve in job.curves]
        timings[f"SciPy {method}"] = {
            "seconds": statistics.mean(run["seconds"] for run in runs),
            "check": sum(run["check"] for run in runs),
        }
    return timings


def compile_first(job: Job) -> dict[str, Timing]:
    params, x, y = load(job)

    def first_gradient() -> Any:
        jax.clear_caches()
        return jax.jit(jax.value_and_grad(partial(loss, job.model, JAX)))(params, x, y)[0]

    return {"JAX": timed(first_gradient)}


def read(job: Job) -> dict[str, Timing]:
    return {
        "pandas": timed(lambda: pandas.read_csv(job.path).to_numpy()[:, -1].sum()),
        "Polars": timed(lambda: polars.read_csv(job.path).to_numpy()[:, -1].sum()),
    }


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    if job.kind == "versions":
        names = ["jax", "torch", "numpy", "scipy", "scikit-learn", "statsmodels", "polars", "pandas"]
        print(", ".join(f"{name} {version(name)}" for name in names))
        return
    jobs = {
        "answer": answer,
        "kinks": kinks,
        "auto": auto,
        "curve": curves,
        "step": step,
        "sweep": sweep,
        "solve": solve,
        "compile": compile_first,
        "read": read,
    }
    print(json.dumps(jobs[job.kind](job)))


if __name__ == "__main__":
    main()
