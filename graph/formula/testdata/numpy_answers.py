"""Writes NumPy's and SciPy's answers for the formula language's tests.

python numpy_answers.py > numpy_answers.json
"""

import ast
import itertools
import json
import math
import warnings
from typing import Any

import numpy as np
from scipy import special

random = np.random.default_rng(0)
SHAPES = dict(
    s=(),
    u=(1,),
    a=(3,),
    b=(3,),
    c=(5,),
    A=(3, 3),
    B=(3, 4),
    R=(1, 3),
    C=(3, 1),
    U=(1, 1),
    W=(2, 3),
    T=(2, 3, 4),
    S=(2, 3, 3),
    Q=(2, 1, 3, 2),
)
PARAMS = {name: np.round(random.uniform(-0.9, 0.9, shape), 3) for name, shape in SHAPES.items()}
DATA = dict(X=np.round(random.normal(size=(4, 2)), 2), y=np.array([2, 0, 1, 2]))


def cases(template: str, *choices: str) -> list[str]:
    return [template.format(*choice) for choice in itertools.product(*(c.split() for c in choices))]


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


# The language must agree with NumPy on these: on the value, or on raising an error.
AGREED = (
    cases(
        "{}({})",
        "abs sign square exp expm1 log1p sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arctanh"
        " floor ceil erf erfc gammaln digamma sigmoid softplus log_sigmoid logcosh relu negative",
        "s a C",
    )
    + cases("{}({} + 1)", "sqrt log log2 log10", "s a C")
    + cases("{1} {0} {2}", "* @", "s u a c B R C U", "s u a A R C U")
    + cases("{1} {0} {2}", "+ - / < <= > >= == !=", "s C", "a")
    + cases("{}({}, {})", "maximum minimum logaddexp dot outer", "s a C", "u b R")
    + cases("({} + 1) ** {}", "s a C", "0 1 2 3 4 0.5 -1 -1.5 s b")
    + cases(
        "np.{}({}{})",
        "sum mean max min prod var std",
        "u c B C",
        ",axis=None ,0 ,axis=-1,keepdims=True ,keepdims=True ,axis=1",
    )
    + cases("{}(s)", "sum mean max min prod var std logsumexp softmax norm")
    + cases("{}({}{})", "logsumexp softmax log_softmax", "u c B R", ",axis=None ,axis=0 ,axis=1")
    + cases("norm({}{})", "u c B", ",None ,axis=0 ,1,-1 ,inf,0 ,ord=2,axis=1,keepdims=True ,'fro'")
    + cases(
        "{}({})",
        "diag trace det inv ravel squeeze transpose len size shape ones_like zeros_like copy array",
        "s u a A B C U",
    )
    + cases("solve({}, {})", "A B U S", "u a c B T")
    + cases("polygamma({}, a + 1)", "0 1 3")
    + cases("cumsum({}{})", "u c B T", ",axis=None ,0 ,axis=-1 ,axis=1")
    + cases("{1} {0} {2}", "* @", "a W C T S Q", "T S Q")
    + cases("{1} {0} {2}", "* @", "T S Q", "s a A C W")
    + cases("np.{}({},{})", "sum mean max min prod var std", "T Q", "None 1 (0,2) (-1,0),keepdims=True (0,0) 4")
    + cases("{}(T, axis={})", "logsumexp softmax log_softmax", "None 0 -2 (0,2)")
    + cases("norm(T{})", ",None ,axis=1 ,1,-1 ,'fro',(0,2) ,None,(0,1,2)")
    + cases("{}({})", "det inv ravel squeeze transpose len size shape zeros_like", "T S Q")
    + cases(
        "T.{}",
        "T transpose(1,2,0) transpose((2,0,1)) swapaxes(0,-1) reshape(4,-1,2) reshape((3,2,2,2)) transpose(0,0,1)",
    )
    + cases(
        "{}",
        "squeeze(Q,1) squeeze(Q,0) expand_dims(B,(0,2)) expand_dims(T,-2) stack([B,B],1) stack([T,T],-1) array([A,A])"
        " concatenate([T,S],2) concatenate([T,S],1) broadcast_to(C,(2,3,4)) broadcast_to(B,(3,))"
        " ones((2,1,3)) dot(S,B) slogdet(S)[1]",
    )
    + cases(
        "T[{}]",
        "1 ...,1 :,::-1,1::2 0,1,2 :,[2,0] [1,0],:,2 :,[0,2],[3,1] [0,1],1,[3,1] [1,0],[0,2] None,...,None,0"
        " :,y 0,0,0,0",
    )
    + cases(
        "einsum({})",
        "'ij,jk',A,B 'ii',A 'ii->i',A 'bii->ib',S 'ij->',B 'bij,bjk->kbi',S,T '...i,i',S,a 'i,j,k',a,b,c"
        " 'ij,jk,kl->li',W,A,B"
        " 'ijk,jk->i',T,B 'ij,ij->ij',C,B ',i',s,a 'ij,jk',B,A 'i,j',a 'ij->k',B 'ij->ii',A '...j,jk->k',S,B",
    )
    + cases("c[{}:{}:{}]", "None 1 -3 -9", "None 4 9", "None 2")
    + cases("c[{}:{}:{}]", "None 3 9", "None 0 -9", "-1 -3")
    + cases(
        "{}[{}]",
        "s a B",
        "0 -1 3 -4 0.5 None ... :,None None,: 1: [2,0,0] [3] ...,0 0,1 :,-1 1:,:2 [0,2],1 1,[0,2] [0,2],[3,1]"
        " [0],[1,2] [0,1],[0,1,2] :,[1,1] 0,None 0,0,0 ...,... ::0 (0,1) arange(1,3) 2-arange(3)",
    )
    + cases("{}.reshape({})", "s c B C", "-1 -1,1 1,-1 (4,3) 2,-1 5,-1 -1,-1")
    + cases("expand_dims({}, {})", "s a", "0 1 -1 2")
    + cases("{}([{}, {}], axis={})", "concatenate", "a A R", "c B C", "0 -1")
    + cases("stack([{}, {}], {})", "s a", "s b", "0 1")
    + lines("""
    -2**2 + 2**3**2 - 2**-1 + 1_000 + .5e1
    np.pi + np.e + math.inf
    maximum(a, -np.inf) + minimum(a, inf)
    B.max(1) + np.amin(B, -1) + B.sum(axis=(0, 1)) + B.mean(axis=(1,))
    B.sum(axis=(0, 0))
    B.sum(axis=0.5)
    sum(B, 0, True)
    B.var(axis=0, ddof=1) + c.std(ddof=1)
    logsumexp(B, axis=1, keepdims=True) + logsumexp(B)
    softmax(c) + log_softmax(c)
    softmax(where(B > 0.5, -inf, B), axis=1)
    logsumexp(a - inf)
    logsumexp(array([s, inf]))
    logsumexp(1000 + a) - 1000
    logaddexp(a - 50, 0) * 1e21
    logaddexp(a - 50, 0 * b) * 1e21
    logaddexp(a, -inf)
    logaddexp(-inf, -inf)
    where(abs(a) < 10, a, (a * 1e200)**2)
    where(abs(a) < 10, a, (a * 1e200)**4 * b)
    where(abs(a) < 10, a, (a * 1e200) * (b * 1e200) * a)
    where(abs(a) < 10, a, a * inf)
    where(c > 0, log(c), 1 / c)
    where(c > 0, sqrt(c), where(c > -0.5, arcsin(2 * c), c))
    where(c > 0, c * log(c > 0), 0)
    z = A @ a; where(z > 0, sqrt(z), 0)
    z = (A / 2**s) @ (a * b); where(z > z.mean(), sqrt(z - z.mean()), 0)
    z = softmax(B, axis=1)[0] - 0.25; where(z > 0, log(z), 0)
    where(a, b, 2)
    where(C > 0, R, s)
    clip(c, 0, None) + clip(c, None, 0.1) + np.clip(c, a_min=-0.2, a_max=s + 1)
    c.clip(min=0) + c.clip(0.5, -0.5)
    (a > 0) * (b > 0) + 1.0 * (a > 0) + (b > 0)
    (a > 0) & (b > 0)
    (a > 0) | ~(b > 0)
    1 - (a > 0) + True * b
    sum(c > 0) + mean(c > 0) + prod(c > -1) + max(c > 0)
    (a > 0).astype(float) + (b > 0).astype(int) + float(s > 0)
    -(a > 0)
    (a > 0) - (b > 0)
    a > 0 & b > 0
    ~a
    0 < a < 1
    slogdet(A)[1] + slogdet(A)[0] + slogdet(-A)[0]
    sign_, size_ = np.linalg.slogdet(1e-200 * A); sign_ * size_
    slogdet(0 * A)[0] + det(0 * A)
    log(det(A @ A.T))
    log(det(-A @ A.T))
    B.T @ diag(a) @ B
    diag(a) @ B
    b @ diag(a) + diag(a) @ b
    diag(B.T) + np.diagonal(A)
    np.diagonal(a)
    array([1, 2.5, -3]) * a + [1, 2, 3]
    array([[s, 1], [a[0], b @ b]])
    array([a, b, 2 * a])
    array([a, c])
    array((s, 2), dtype=float)
    -[1, 2]
    sum([s, s**2, 3])
    arange(4) + arange(1, 5) + arange(8, 0, -2) + arange(0, 1, 0.25)
    ones(3) + zeros((2, 3)) + ones((2, 1))
    eye(3)[1:] + eye(2, 3) + identity(3)[0]
    ones(-1)
    ones(2.5)
    ones(2, 3)
    rows, cols = B.shape; ones((cols, rows)) / B.size + B.shape[-1]
    rows, cols = a.shape; rows
    B.shape[2]
    p, q, r = a; p * q - r
    p, q = a; p
    a, b = b, a; a - b
    g = 2 * a; g += b; g -= 1; g *= s; g /= 2; g **= 2; g
    t = s; t2 = t + 0; t2 += a; t2 + t
    g = 2 * a; g += A; g
    g = a.copy(); g += 1; g * a
    g = zeros_like(c); g[1:] += c[:-1]; g[0] = s; g[[3, 2]] -= a[:2]; g
    G = 1 * B; G[:, 0] = 0; G[1] = c[1:]; G[[0, 2], [3, 1]] *= s; G
    G = 1 * B; G[G < 0] = 0; G[G > 0.5] *= 2; G
    g = 1 * c; g[1:] = a; g
    N, d = X.shape; X[:, 1:] @ W[1:] / N + d
    S = X @ W; S[arange(N), y]
    S = X @ W; S[range(len(y)), y][:, None] + S.T[y, [0, 1, 2, 3]][:, np.newaxis]
    S = X @ W; S[arange(N), y] -= 1; S
    S = X @ W; S[arange(N), y] = -S.sum(axis=1); S
    S = X @ W; S[arange(N), y, None] + S[::-1] + S[0]
    a[y] + A[y, 0] + A[1, y]
    A[y] + A[:, y].T + eye(K)[y] + Y + (y[:, None] == arange(K))
    u[y]
    P = softmax(X @ W, axis=1); log(P[arange(N), y]) + log(sum(Y * P, axis=1))
    E = exp(A); E / sum(E, axis=1, keepdims=True) + E / E.sum(axis=0) + E / E.sum(axis=1)[:, None] + E / E.sum()
    E = exp(A); E / sum(E, axis=1) + E / E.sum(axis=0)[:, None] + E / E.sum(axis=1)[::-1, None]
    log(sum(exp(B), axis=1)) + log(exp(a) + exp(b)) + log(cosh(a)) + exp(a) / (1 + exp(a))
    norm(B, axis=1)**2 + norm(B, 'fro')**2 + norm(a, 1)**2
    (c > 0) ** (s + 2) + (1.0 * (c > 0)) ** (c + 2) + 2 ** c
    a[:, None] - a
    G = 1 * T; G[:, 1, ::2] = 7; G[0, [0, 2], [1, 1]] += a[:2]; G
    E = exp(T); E / sum(E, axis=1, keepdims=True) + E / E.sum(axis=0) + E / E.sum(axis=(0, 2))[:, None]
    sum((X[:, None, :] - W.T[None])**2, axis=-1)
    F = B; F.T.dot(a) + F.sum(axis=0) + F.shape[0]
    np.add(a, b) + np.subtract(a, 1) * np.multiply(a, b) + np.divide(a, 2) + np.power(a, 2) + np.matmul(A, a)
    """)
)

# NumPy answers these, and the language refuses them with a message that says so much.
REFUSED = dict(
    line.rsplit("  # ", 1)
    for line in lines("""
    (a > 0) + (b > 0)  # 1.0 *
    (A > 0) @ (b > 0)  # 1.0 *
    ((a > 0) * (b > 0))[::-1] + maximum(a > 0, b > 0)  # 1.0 *
    max(a, 0)  # maximum(a, b)
    softmax(B)  # axis=1
    norm(B, 1)  # must be a vector
    norm(B, 2)  # must be a vector
    norm(a, 3)  # sum(abs(x)**p)
    y[:, None] - y  # .ravel()
    c[c > 0]  # where(
    c[3:1]  # picks none
    arange(0)  # at least 1
    where(a > 0)  # where(condition, a, b)
    shape(s)  # one or more
    np.sum(s,0)  # no axis 0
    dot(W, T)  # @ for that
    T.transpose(0, 1, 2)[0, :, [1, 2]]  # in two steps
    T[:, [0], ..., [1]]  # in two steps
    B.transpose(1, 0)  # swapaxes
    softmax(T)  # axis=1
    norm(T, 1, (0, 1))  # must be a vector
    einsum('i,i', a > 0, b > 0)  # 1.0 *
    trace(S)  # a matrix
    A[0, None, [0, 1]]  # in two steps
    a[array([[0, 1]])]  # a number or a vector
    (X @ W)[[1, 0, 2, 3], y]  # [arange(N), y]
    c[y]  # size K
    a[2 - y]  # fixed numbers
    2 * [1, 2]  # array(
    a.astype(int)  # float64
    concatenate([a, c], axis=None)  # fixed number
    g = a; g += 1; a  # .copy()
    g = 1 * B; h = g.T[0]; g[0, 0] = 5; h  # .copy()
    g = 1 * a; g[[0, 0]] += 1; g  # twice
    g = a > 0; g[0] = 2; g  # 1.0 *
    """)
)


def scope() -> dict[str, Any]:
    names: dict[str, Any] = {
        name: getattr(np, name) for name in np.__all__ if name not in ("range", "float", "int", "bool")
    }
    names |= {name: getattr(np.linalg, name) for name in "norm det slogdet inv solve".split()}
    names |= {
        name: getattr(special, name)
        for name in "erf erfc gammaln digamma polygamma logsumexp softmax log_softmax".split()
    }
    names |= dict(
        np=np,
        math=math,
        sigmoid=special.expit,
        log_sigmoid=special.log_expit,
        softplus=lambda x: np.logaddexp(x, 0),
        relu=lambda x: np.maximum(x, 0),
        logcosh=lambda x: np.log(np.cosh(x)),
    )
    names |= {name: np.array(value)[()] for name, value in (PARAMS | DATA).items()}
    return names | dict(N=4, d=2, K=3, Y=np.eye(3)[DATA["y"]])


def answer(text: str) -> dict[str, Any]:
    *definitions, last = ast.parse(text).body
    assert isinstance(last, ast.Expr)
    names = scope()
    try:
        exec(compile(ast.Module(definitions, []), "", "exec"), names)
        value = np.asarray(eval(compile(ast.Expression(last.value), "", "eval"), names), dtype=float)
    except (TypeError, ValueError, IndexError, SyntaxError, np.linalg.LinAlgError) as error:
        assert text not in REFUSED, text
        return dict(text=text, raises=type(error).__name__)
    entry: dict[str, Any] = dict(text=text, shape=value.shape, values=" ".join(f"{x:.13g}" for x in value.ravel()))
    return entry | (dict(cure=REFUSED[text]) if text in REFUSED else {})


warnings.simplefilter("ignore")
inputs = [dict(name=name, shape=np.shape(x), values=np.ravel(x).tolist()) for name, x in (PARAMS | DATA).items()]
print(f'{{"numpy": "{np.__version__}",\n"inputs": {json.dumps(inputs)},\n"cases": [')
print(",\n".join(json.dumps(answer(text), separators=(",", ":")) for text in dict.fromkeys(AGREED + list(REFUSED))))
print("]}")
