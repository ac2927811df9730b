package python

import "strings"

func init() {
	write(`
# Types and constants. Every float has 64 bits, so that rounding hides no slip.
np.float64(x=0): np.array(x, float)[()]
np.int64(x=0): np.array(x, int)[()]
np.bool_(x=False): np.array(x, bool)[()]
np.float np.float_ np.float16 np.float32 np.float128 np.double np.single np.longdouble np.floating = np.float64
np.int np.int_ np.int8 np.int16 np.int32 np.uint8 np.uint32 np.intp np.long np.integer = np.int64
np.bool = np.bool_
np.generic(): None
np.dtype(name): np.zeros(1, name).dtype
np.finfo(dtype=float): eps = 2.0 ** -52; type('finfo', (), {'eps': eps, 'tiny': 2.0 ** -1022, 'max': 1.7976931348623157e308, 'min': -1.7976931348623157e308})
np.pi = math.pi
np.e = math.e
np.inf np.Inf np.infty = math.inf
np.nan np.NaN = float('nan')
np.newaxis = None
np.errstate np.seterr np.set_printoptions np.testing = _inert()

# New arrays.
np.asarray(a, dtype=None): np.array(a, dtype, False)
np.asanyarray = np.asarray
np.copy(a): np.array(a)
np.ndarray(shape, dtype=None): np.zeros(shape, dtype)
np.empty = np.zeros
np._filled(a, value): a[...] = value; a
np.ones(shape, dtype=None): np._filled(np.zeros(shape, dtype), 1)
np.full(shape, fill_value, dtype=None): np._filled(np.zeros(shape, dtype or np._dtype(fill_value)), fill_value)
np.full_like(a, fill_value, dtype=None): np._filled(np.array(a, dtype), fill_value)
np.zeros_like(a, dtype=None): np.full_like(a, 0, dtype)
np.ones_like(a, dtype=None): np.full_like(a, 1, dtype)
np.empty_like = np.zeros_like
np.arange(start, stop=None, step=1): a, b = (0 * start, start) if stop is None else (start + 0 * stop, stop); a + step * np.array(range(math.ceil((b - a) / step)), int)
np.linspace(start, stop, num=50, endpoint=True): start + (stop - start) / max(1, num - endpoint) * np.arange(num)
np.eye(N, M=None, k=0): 1.0 * (np.arange(N)[:, None] + k == np.arange(N if M is None else M))
np.identity(n): np.eye(n)
np.tri(N, M=None, k=0): 1.0 * (np.arange(N)[:, None] + k >= np.arange(N if M is None else M))
np.tril(a, k=0): np.where(np.tri(*np.shape(a)[-2:], k), a, False)
np.triu(a, k=0): np.where(np.tri(*np.shape(a)[-2:], k - 1), False, a)
np.ix_(*all): tuple(np.reshape(x, (-1,) + (1,) * (len(all) - 1 - i)) for i, x in enumerate(all))
np.indices(shape): np.array([np.broadcast_to(x, shape) for x in np.ix_(*[np.arange(n) for n in shape])])
np.meshgrid(*all, indexing='xy'): grids = [np.array(np.broadcast_to(x, [len(y) for y in all])) for x in np.ix_(*all)]; [np.swapaxes(g, 0, 1) if indexing == 'xy' else g for g in grids]
np.ndindex(*shape): _module('itertools').product(*[range(n) for n in np._ints(shape)])
np.ndenumerate(a): ((i, a[i]) for i in np.ndindex(np.shape(a)))

# Shapes and views.
np.ndim(a): len(np.shape(a))
np.size(a, axis=None): functools.reduce(lambda n, length: n * length, np.shape(a), 1) if axis is None else np.shape(a)[axis]
np._axes(a, axis): [np._axis(i, np.ndim(a)) for i in np._ints(axis)]
np.transpose(a, axes=None): np._transpose(a, range(np.ndim(a))[::-1] if axes is None else axes)
np.reshape(a, shape, order='C'): np._reshape(a, shape) if order == 'C' else np._reshape(np.transpose(a), np._ints(shape)[::-1]).T
np.ravel(a, order='C'): flat = np.reshape(a, -1, order); flat if np._strides(flat) == (1,) else np.array(flat)
np.swapaxes(a, axis1, axis2): order = list(range(np.ndim(a))); order[axis1], order[axis2] = order[axis2], order[axis1]; np._transpose(a, order)
np.moveaxis(a, source, destination): moved = dict(zip(np._axes(a, destination), np._axes(a, source))); rest = iter([i for i in range(np.ndim(a)) if i not in moved.values()]); np._transpose(a, [moved[i] if i in moved else next(rest) for i in range(np.ndim(a))])
np.rollaxis(a, axis, start=0): np.moveaxis(a, axis, start - (np._axis(axis, np.ndim(a)) < start))
np.expand_dims(a, axis): rank = np.ndim(a) + len(np._ints(axis)); new = [np._axis(i, rank) for i in np._ints(axis)]; np.asarray(a)[tuple([None if i in new else slice(None) for i in range(rank)])]
np.squeeze(a, axis=None): np._reshape(a, [n for i, n in enumerate(np.shape(a)) if (n != 1 if axis is None else i not in np._axes(a, axis))])
np.atleast_1d(a): np.asarray(a) if np.ndim(a) else np._reshape(a, 1)
np.atleast_2d(a): np.asarray(a) if np.ndim(a) > 1 else np._reshape(a, (1, -1))
np._along(a, axis, index): (slice(None),) * np._axis(axis, np.ndim(a)) + (index,)
np.flip(a, axis=None): np.asarray(a)[tuple([slice(None, None, -1 if axis is None or i in np._axes(a, axis) else 1) for i in range(np.ndim(a))])]
np.flipud(a): np.flip(a, 0)
np.fliplr(a): np.flip(a, 1)
np.rot90(a, k=1, axes=(0, 1)): np.rot90(np.swapaxes(np.flip(a, axes[1]), *axes), k - 1, axes) if k % 4 else np.asarray(a)
np.diagonal(a, offset=0, axis1=0, axis2=1): b = np.moveaxis(a, (axis1, axis2), (-2, -1))[..., max(0, -offset):, max(0, offset):]; n = min(b.shape[-2:]); np.einsum('...ii->...i', b[..., :n, :n])
np.fill_diagonal(a, val): np.diagonal(a)[...] = val
np.diagflat(a): square = np.zeros((np.size(a),) * 2, np._dtype(a)); np.fill_diagonal(square, np.ravel(a)); square
np.diag(a): np.diagflat(a) if np.ndim(a) == 1 else np.diagonal(a)
np.diag_indices(n): np.arange(n), np.arange(n)
np.diag_indices_from(a): np.diag_indices(len(a))
np.lib.stride_tricks.as_strided(a, shape, strides): np._strided(a, shape, [s // 8 for s in strides])
np.lib.stride_tricks.sliding_window_view(a, window_shape, axis=None): axes = range(a.ndim) if axis is None else np._axes(a, axis); sizes = dict(zip(axes, np._ints(window_shape))); np._strided(a, [n - sizes.get(i, 1) + 1 for i, n in enumerate(a.shape)] + sizes.values(), np._strides(a) + tuple([np._strides(a)[i] for i in axes]))

# Joining, splitting and picking.
np.concatenate(arrays, axis=0): np._concatenate([np.ravel(a) for a in arrays], 0) if axis is None else np._concatenate(arrays, axis)
np.stack(arrays, axis=0): np._concatenate([np.expand_dims(a, axis) for a in arrays], axis)
np.vstack(arrays): np._concatenate([np.atleast_2d(a) for a in arrays], 0)
np.row_stack = np.vstack
np.hstack(arrays): parts = [np.atleast_1d(a) for a in arrays]; np._concatenate(parts, min(1, parts[0].ndim - 1))
np.column_stack(arrays): np._concatenate([a if np.ndim(a) > 1 else np._reshape(a, (-1, 1)) for a in arrays], 1)
np.c_ = type('c_', (), {'__getitem__': lambda self, parts: np.column_stack(parts)})()
np.r_ = type('r_', (), {'__getitem__': lambda self, parts: np._concatenate([np.atleast_1d(a) for a in parts], 0)})()
np.append(arr, values, axis=None): np.concatenate([arr, values], axis)
np._cut(a, cuts, axis): [a[np._along(a, axis, slice(start, stop))] for start, stop in zip([0] + cuts, cuts + [None])]
np.array_split(a, indices_or_sections, axis=0): k = indices_or_sections; n = a.shape[axis]; np._cut(a, list(k) if np.ndim(k) else [i * (n // k) + min(i, n % k) for i in range(1, k)], axis)
np.split(a, indices_or_sections, axis=0): assert np.ndim(indices_or_sections) or a.shape[axis] % indices_or_sections == 0; np.array_split(a, indices_or_sections, axis)
np.hsplit(a, k): np.split(a, k, min(1, a.ndim - 1))
np.vsplit(a, k): np.split(a, k, 0)
np.take(a, indices, axis=None): np.ravel(a)[np.asarray(indices)] if axis is None else np.asarray(a)[np._along(a, axis, np.asarray(indices))]
np._beside(indices, axis): grid = list(np.ix_(*[np.arange(n) for n in indices.shape])); grid[axis] = indices; tuple(grid)
np.take_along_axis(a, indices, axis): a[np._spread(a, indices, axis)]
np.put_along_axis(a, indices, values, axis): a[np._spread(a, indices, axis)] = values
np._spread(a, indices, axis): grid = list(np.ix_(*[np.arange(n) for n in a.shape])); grid[axis] = indices; tuple(grid)
np.insert(arr, obj, values, axis=None): a = np.ravel(arr) if axis is None else np.asarray(arr); i = np._item(obj); b = np.moveaxis(a, axis or 0, 0); new = np.array(values, a.dtype); new = np.moveaxis(np._reshape(new, (1,) * (a.ndim - new.ndim) + new.shape), 0, axis or 0); np._concatenate([a[np._along(a, axis or 0, slice(i))], np.broadcast_to(new, [new.shape[j] if j == (axis or 0) % a.ndim else n for j, n in enumerate(a.shape)]), a[np._along(a, axis or 0, slice(i, None))]], axis or 0)
np.delete(arr, obj, axis=None): keep = np.ones(np.size(arr, axis), bool); keep[obj] = False; np.take(arr, keep, axis)
np.repeat(a, repeats, axis=None): n = np.size(a, axis); np.take(a, np.array([i for i, count in enumerate(np.broadcast_to(repeats, n)) for _ in range(count)], int), axis)
np.tile(a, reps): r = np._ints(reps); r = (1,) * (np.ndim(a) - len(r)) + r; b = np._reshape(a, (1,) * (len(r) - np.ndim(a)) + np.shape(a)); b[np.ix_(*[np.arange(n * k) % n for n, k in zip(b.shape, r)])]
np.matlib.repmat(a, m, n): np.tile(a, (m, n))
np.roll(a, shift, axis=None): n = np.size(a, axis); np._reshape(np.take(a, (np.arange(n) - shift) % n, axis), np.shape(a))
np._padded(a, axis, widths, mode, values): n = a.shape[axis]; i = np.arange(-widths[0], n + widths[1]); along = np._reshape(i, (-1,) + (1,) * (a.ndim - 1 - axis)); b = np.take(a, {'constant': np.clip(i, 0, n - 1), 'edge': np.clip(i, 0, n - 1), 'wrap': i % n, 'reflect': n - 1 - abs(n - 1 - abs(i))}[mode], axis); np.where(along < 0, values[0], np.where(along >= n, values[1], b)).astype(a.dtype) if mode == 'constant' else b
np.pad(array, pad_width, mode='constant', constant_values=0): rank = np.ndim(array); widths, values = np.broadcast_to(pad_width, (rank, 2)), np.broadcast_to(constant_values, (rank, 2)); functools.reduce(lambda a, axis: np._padded(a, axis, widths[axis], mode, values[axis]) if widths[axis].any() else a, range(rank), np.array(array))
np.lib.pad = np.pad
np.nonzero(a): tuple(i[np.asarray(a) != 0] for i in np.indices(np.shape(a)))
np.flatnonzero(a): np.nonzero(np.ravel(a))[0]
np.argwhere(a): np.transpose(np.nonzero(a))
np.where(condition, *x): np._where(condition, *x) if x else np.nonzero(condition)
np.select(condlist, choicelist, default=0): functools.reduce(lambda rest, pair: np._where(*pair, rest), list(zip(condlist, choicelist))[::-1], default)
np.choose(a, choices): np.select([np.asarray(a) == i for i in range(len(choices))], choices)
np.unravel_index(indices, shape): tuple([indices // math.prod(shape[i + 1:]) % n for i, n in enumerate(shape)])
np.copyto(dst, src): dst[...] = src
np.putmask(a, mask, values): a[...] = np.where(mask, values, a)
np.apply_along_axis(f, axis, a, *more): b = np.moveaxis(a, axis, -1); rows = np.array([f(row, *more) for row in np._reshape(b, (-1, b.shape[-1]))]); new = range(1, rows.ndim); np.moveaxis(np._reshape(rows, b.shape[:-1] + rows.shape[1:]), [i - rows.ndim for i in new], [np._axis(axis, b.ndim) + i - 1 for i in new])
np.vectorize(f, otypes=None): lambda *x: (lambda shape, results: np._reshape(np.array(results, otypes[0] if otypes else np._dtype(results[0])), shape))(np.shape(sum(x)), [f(*items) for items in zip(*[np.ravel(np.broadcast_to(a, np.shape(sum(x)))) for a in x])])
np.argsort(a, axis=-1, kind=None): np.apply_along_axis(lambda row: np.array(sorted(range(len(row)), lambda i: row[i]), int), axis, a)
np.sort(a, axis=-1): np.take_along_axis(np.asarray(a), np.argsort(a, axis), axis)
np.unique(a): np.array(list(set(np.ravel(a))))
np.bincount(a, weights=None, minlength=0): counts = np.zeros(max(minlength, np.max(a) + 1), int if weights is None else float); np.add.at(counts, a, 1 if weights is None else weights); counts

# Arithmetic on each element.
np.subtract.at(a, index, b): np.add.at(a, index, -np.asarray(b))
np.true_divide = np.divide
np.negative(a): -np.asarray(a)
np.reciprocal(a): np.array(1 / np.asarray(a), np._dtype(a))[()]
np.square(a): np.multiply(a, a)
np.absolute np.fabs = np.abs
np.fmax = np.maximum
np.float_power(a, b): np.power(np.float64(a), b)
np.exp2(a): np.power(2.0, a)
np.log10(a): np.log(a) / np.log(10)
np.cbrt(a): np.sign(a) * np.abs(a) ** (1 / 3)
np.hypot(a, b): np.sqrt(np.square(a) + np.square(b))
np.clip(a, a_min=None, a_max=None): b = a if a_min is None else np.maximum(a, a_min); b if a_max is None else np.minimum(b, a_max)
np.heaviside(a, at_zero): np.where(np.equal(a, 0), at_zero, 1.0 * np.greater(a, 0))
np.round(a, decimals=0): x = np.multiply(a, 10.0 ** decimals); near = np.floor(x + 0.5); np.array((near - (near - x == 0.5) * (near % 2)) / 10.0 ** decimals, np._dtype(a))[()]
np.around np.rint = np.round
np.isnan(a): np.not_equal(a, a)
np.isinf(a): np.abs(a) == np.inf
np.isfinite(a): np.abs(a) < np.inf
np.nan_to_num(a, nan=0.0): most = np.finfo().max; np.where(np.isnan(a), nan, np.where(np.isinf(a), np.sign(a) * most, a))[()]
np.isscalar(a): isinstance(a, (int, float, np.generic))
np.isclose(a, b, rtol=1e-5, atol=1e-8): np.abs(np.subtract(a, b)) <= atol + rtol * np.abs(b)
np.allclose(a, b, rtol=1e-5, atol=1e-8): bool(np.all(np.isclose(a, b, rtol, atol)))
np.array_equal(a, b): np.shape(a) == np.shape(b) and bool(np.all(np.equal(a, b)))
np.logical_not(a): np.equal(a, 0)
np.logical_and(a, b): np.bool_(a) & np.bool_(b)
np.logical_or(a, b): np.bool_(a) | np.bool_(b)
np.invert(a): ~np.asarray(a)
np.asscalar(a): np._item(a)

# Reductions.
np.amax = np.max
np.amin = np.min
np._count(a, axis): np.size(a) if axis is None else functools.reduce(lambda n, i: n * np.shape(a)[i], np._ints(axis), 1)
np.mean(a, axis=None, *, keepdims=False): np.sum(a, axis, keepdims=keepdims) / np._count(a, axis)
np.average(a, axis=None): np.mean(a, axis)
np.nansum(a, axis=None, *, keepdims=False): np.sum(np.where(np.isnan(a), 0, a), axis, keepdims=keepdims)
np._squares(a, axis, keepdims): np.sum(np.square(a - np.mean(a, axis, keepdims=True)), axis, keepdims=keepdims)
np.var(a, axis=None, *, ddof=0, keepdims=False): np._squares(a, axis, keepdims) / (np._count(a, axis) - ddof)
np.std(a, axis=None, *, ddof=0, keepdims=False): np._root(np.var(a, axis, ddof=ddof, keepdims=keepdims))
np.count_nonzero(a, axis=None, *, keepdims=False): np.sum(np.bool_(a), axis, keepdims=keepdims)
np.any(a, axis=None, *, keepdims=False): np.count_nonzero(a, axis, keepdims=keepdims) > 0
np.all(a, axis=None, *, keepdims=False): ~np.any(np.logical_not(a), axis, keepdims=keepdims)
np._running(f, a, axis): rows = []; [rows.append(f(rows[-1], row) if rows else row * 1) for row in (np.ravel(a) if axis is None else np.moveaxis(a, axis, 0))]; np.stack(rows, axis or 0)
np.cumsum(a, axis=None): np._running(np.add, a, axis)
np.cumprod(a, axis=None): np._running(np.multiply, a, axis)
np.prod(a, axis=None, *, keepdims=False): p = functools.reduce(np.multiply, np.ravel(a) if axis is None else np.moveaxis(a, axis, 0), np.int64(1)); np._reshape(p, np.shape(np.sum(a, axis, keepdims=True))) if keepdims else p
np.product = np.prod
np.diff(a, axis=-1): a[np._along(a, axis, slice(1, None))] - a[np._along(a, axis, slice(-1))]
np.trace(a): np.sum(np.diagonal(a), -1)

# Products and linear algebra.
np.dot(a, b): np.multiply(a, b) if np.ndim(a) * np.ndim(b) == 0 else np.matmul(a, b) if np.ndim(b) < 3 else np.tensordot(a, b, (-1, -2))
np.inner(a, b): np.multiply(a, b) if np.ndim(a) * np.ndim(b) == 0 else np.tensordot(a, b, (-1, -1))[()]
np.vdot(a, b): np.ravel(a) @ np.ravel(b)
np.outer(a, b): np.ravel(a)[:, None] * np.ravel(b)
np.kron(a, b): x, y = np.atleast_2d(a), np.atleast_2d(b); np._reshape(np.einsum('ij,kl->ikjl', x, y), (len(x) * len(y), -1) if np.ndim(a) + np.ndim(b) > 2 else -1)
np._paired(a, axes, last): own = np._axes(a, axes); rest = [i for i in range(np.ndim(a)) if i not in own]; np._transpose(a, rest + own if last else own + rest), len(own)
np.tensordot(a, b, axes=2): i, j = axes if isinstance(axes, (tuple, list)) else (range(-axes, 0), range(axes)); (x, k), (y, _) = np._paired(a, i, True), np._paired(b, j, False); assert x.shape[x.ndim - k:] == y.shape[:k]; n = np._count(y, range(k)); np._reshape(np._reshape(x, (-1, n)) @ np._reshape(y, (n, -1)), x.shape[:x.ndim - k] + y.shape[k:])
np.linalg.multi_dot(arrays): functools.reduce(np.dot, arrays)
np.linalg.solve(a, b): np.linalg.inv(a) @ b
np.linalg.slogdet(a): np.sign(np.linalg.det(a)), np.linalg._logdet(a)
np._norm(a, p, axis, keepdims): np._root(np.sum(np.square(a), axis, keepdims=keepdims)) if p in (None, 'fro', 2) else np.max(np.abs(a), axis, keepdims=keepdims) if p == np.inf else np.sum(np.abs(a) ** p, axis, keepdims=keepdims) ** (1 / p)
np.linalg.norm(a, ord=None, axis=None, keepdims=False): np._norm(a, ord, axis, keepdims) if ord in (None, 'fro') or (np.ndim(a) if axis is None else np.size(axis)) == 1 else _refuse('of the norms of a matrix, only the default is available, which is the root of the sum of its squares: leave out ord')

# Methods that are not just the function of the same name.
@np.ndarray.shape(a): np.shape(a)
@np.ndarray.ndim(a): np.ndim(a)
@np.ndarray.size(a): np.size(a)
@np.ndarray.dtype(a): np._dtype(a)
@np.ndarray.T(a): np.transpose(a)
@np.ndarray.flat(a): np._reshape(a, -1) if np.shares_memory(a, np._reshape(a, -1)) else _refuse('.flat is not available for an array that is not contiguous: use .flatten()')
@np.ndarray.itemsize(a): 8
@np.ndarray.strides(a): tuple([8 * s for s in np._strides(a)])
np.ndarray.reshape(a, *shape, order='C'): np.reshape(a, shape, order)
np.ndarray.transpose(a, *axes): np.transpose(a, axes or None)
np.ndarray.flatten(a, order='C'): np.array(np.ravel(a, order))
np.ndarray.copy(a): np.ascontiguousarray(a)
np.ndarray.astype(a, dtype, copy=True): b = np.array(a, dtype, copy); b if isinstance(a, np.ndarray) else b[()]
np.ndarray.fill(a, value): a[...] = value
np.ndarray.item(a, *index): np._item(a[index] if len(index) > 1 else np.ravel(a)[index[0]] if index else a)
np.ndarray.tolist(a): [row.tolist() for row in a] if np.ndim(a) else np._item(a)

# SciPy.
scipy.special.expit = np.sigmoid
scipy.special.erf = np.erf
scipy.special.logit(a): np.log(a / (1 - a))
scipy.special.logsumexp(a, axis=None, *, keepdims=False): top = np.max(a, axis, keepdims=True); np.log(np.sum(np.exp(a - top), axis, keepdims=keepdims)) + np.max(a, axis, keepdims=keepdims)
scipy.special.log_softmax(a, axis=None): a - scipy.special.logsumexp(a, axis, keepdims=True)
scipy.special.softmax(a, axis=None): np.exp(scipy.special.log_softmax(a, axis))
scipy.signal.correlate(a, b, mode='full', method=None): x = np.pad(a, [{'valid': (0, 0), 'same': (k // 2, (k - 1) // 2), 'full': (k - 1, k - 1)}[mode] for k in np.shape(b)]); np.tensordot(np.lib.stride_tricks.sliding_window_view(x, np.shape(b)), b, np.ndim(b))
scipy.signal.convolve(a, b, mode='full', method=None): scipy.signal.correlate(a, np.flip(b), mode)
scipy.signal.correlate2d(a, b, mode='full'): scipy.signal.correlate(a, b, mode) if mode != 'same' else np.flip(scipy.signal.correlate(np.flip(a), np.flip(b), mode))
scipy.signal.convolve2d(a, b, mode='full'): scipy.signal.convolve(a, b, mode)
np.convolve(a, v, mode='full'): scipy.signal.convolve(*sorted([a, v], lambda x: -len(x)), mode)`)

	for name, symbol := range map[string]string{
		"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**", "matmul": "@", "floor_divide": "//", "mod": "%",
		"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==", "not_equal": "!=",
	} {
		writeFunction("np."+name+"(a, b): None", func(m *Machine, x []Value) Value {
			return result(m.elementwise(symbol, m.Array(x[0]), m.Array(x[1])))
		})
	}
	for name := range strings.FieldsSeq("all any argmax argmin argsort choose clip cumprod cumsum diagonal dot max mean min nonzero prod ravel repeat round squeeze std sum swapaxes take trace var") {
		write("np.ndarray." + name + " = np." + name)
	}
}
