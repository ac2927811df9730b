package python

import "strings"

func init() {
	write(`
# Types and constants. Every float has 64 bits, so that rounding hides no slip.
np.float64(x=0): np.array(x, float)[()]
np.int64(x=0): np.array(x, int)[()]
np.bool_(x=False): np.array(x, bool)[()]
np.float np.float_ np.float16 np.float32 np.float128 np.double np.single np.longdouble np.floating = np.float64
np.int np.int_ np.int32 np.intp np.long np.integer = np.int64
np.bool = np.bool_
np.True_ = np.bool_(True)
np.False_ = np.bool_(False)
np.generic(): None
np.dtype(name): np.zeros(1, name).dtype
@dtype.type(of): type(np.zeros(1, of)[0])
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
np._packed(a): flat = np._reshape(a, -1); a if np._shares(a, flat) and np._strides(flat) == (1,) else np._copy(a)
np.ascontiguousarray(a): np._packed(np.atleast_1d(a))
np._counted(a): np.asarray(a, int if np._dtype(a) == bool else None)
np._chosen(what, name, choices): choices[name] if name in choices else _refuse(f'the {what} {name} is not available: use one of {list(choices)}')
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
np.linspace(start, stop, num=50, endpoint=True): i = np.arange(num); np.where(i == max(1, num - endpoint), float(stop), float(start) + (stop - start) / max(1, num - endpoint) * i)
np.eye(N, M=None, k=0): 1.0 * (np.arange(N)[:, None] + k == np.arange(N if M is None else M))
np.identity(n): np.eye(n)
np.tri(N, M=None, k=0): 1.0 * (np.arange(N)[:, None] + k >= np.arange(N if M is None else M))
np.tril(a, k=0): np.where(np.tri(*np.shape(a)[-2:], k), a, False)
np.triu(a, k=0): np.where(np.tri(*np.shape(a)[-2:], k - 1), False, a)
np.ix_(*all): tuple([np.reshape(np.flatnonzero(x) if np._dtype(x) == bool else x, (1,) * i + (-1,) + (1,) * (len(all) - 1 - i)) for i, x in enumerate(all)])
np._grid(shape): list(np.ix_(*[np.arange(n) for n in shape]))
np.indices(shape): np.array([np.broadcast_to(x, shape) for x in np._grid(shape)])
np.meshgrid(*all, indexing='xy'): grids = [np.take(x, i) for x, i in zip(all, np.indices([np.size(x) for x in all]))]; tuple([np._copy(np.swapaxes(g, 0, 1)) if indexing == 'xy' and g.ndim > 1 else g for g in grids])
np.ndindex(*shape): itertools.product(*[range(n) for n in np._ints(shape)])
np.ndenumerate(a): ((i, a[i]) for i in np.ndindex(np.shape(a)))

# Shapes and views.
np.ndim(a): len(np.shape(a))
np.size(a, axis=None): functools.reduce(lambda n, length: n * length, np.shape(a), 1) if axis is None else np.shape(a)[axis]
np._axes(a, axis): [np._axis(i, np.ndim(a)) for i in np._ints(axis)]
np.transpose(a, axes=None): np._transpose(a, range(np.ndim(a))[::-1] if axes is None else axes)
np.reshape(a, shape, order='C'): np._reshape(np.transpose(a), np._ints(shape)[::-1]).T if np._chosen('order', order, {'C': False, 'F': True}) else np._reshape(a, shape)
np.ravel(a, order='C'): np._packed(np.reshape(a, -1, order))
np.swapaxes(a, axis1, axis2): order = list(range(np.ndim(a))); order[axis1], order[axis2] = order[axis2], order[axis1]; np._transpose(a, order)
np.moveaxis(a, source, destination): moved = dict(zip(np._axes(a, destination), np._axes(a, source))); rest = iter([i for i in range(np.ndim(a)) if i not in moved.values()]); np._transpose(a, [moved[i] if i in moved else next(rest) for i in range(np.ndim(a))])
np.rollaxis(a, axis, start=0): end = start + np.ndim(a) * (start < 0); np.moveaxis(a, axis, end - (np._axis(axis, np.ndim(a)) < end))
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
np.fill_diagonal(a, val): np.einsum('i' * a.ndim + '->i', a if a.ndim > 2 else a[:a.shape[1], :len(a)])[...] = val
np.diagflat(a, k=0): square = np.zeros((np.size(a) + abs(k),) * 2, np._dtype(a)); np.diagonal(square, k)[...] = np.ravel(a); square
np.diag(a, k=0): np.diagflat(a, k) if np.ndim(a) == 1 else np.diagonal(a, k)
np.diag_indices(n): np.arange(n), np.arange(n)
np.diag_indices_from(a): np.diag_indices(len(a))
np.lib.stride_tricks.as_strided(a, shape, strides): np._strided(a, shape, [s // 8 if s % 8 == 0 else _refuse('each element has 8 bytes here: take the strides from .strides or .itemsize') for s in strides])
np._windows(a, axis, size): np._strided(a, [n - (size - 1) * (i == axis) for i, n in enumerate(a.shape)] + [size], np._strides(a) + (np._strides(a)[axis],)) if size <= a.shape[axis] else _refuse('the window is longer than the array: pad the array, or swap the two')
np.lib.stride_tricks.sliding_window_view(a, window_shape, axis=None): functools.reduce(lambda b, pair: np._windows(b, *pair), zip(range(np.ndim(a)) if axis is None else np._axes(a, axis), np._ints(window_shape)), np.asarray(a))

# Joining, splitting and picking.
np.concatenate(arrays, axis=0): np._concatenate([np.ravel(a) for a in arrays], 0) if axis is None else np._concatenate(arrays, axis)
np.stack(arrays, axis=0): np._concatenate([np.expand_dims(a, axis) for a in arrays], axis)
np.vstack(arrays): np._concatenate([np.atleast_2d(a) for a in arrays], 0)
np.row_stack = np.vstack
np.hstack(arrays): parts = [np.atleast_1d(a) for a in arrays]; np._concatenate(parts, min(1, parts[0].ndim - 1))
np._columns(arrays): [a if np.ndim(a) > 1 else np._reshape(a, (-1, 1)) for a in arrays]
np.column_stack(arrays): np._concatenate(np._columns(arrays), 1)
np._indexed(f): type('indexed', (), {'__getitem__': lambda self, parts: f(parts if isinstance(parts, tuple) else [parts])})()
np.c_ = np._indexed(lambda parts: np._concatenate(np._columns(parts), -1))
np.r_ = np._indexed(lambda parts: np._concatenate([np.atleast_1d(a) for a in parts], 0))
np.append(arr, values, axis=None): np.concatenate([arr, values], axis)
np._cut(a, cuts, axis): [a[np._along(a, axis, slice(start, stop))] for start, stop in zip([0] + cuts, cuts + [None])]
np.array_split(a, indices_or_sections, axis=0): k = indices_or_sections; n = a.shape[axis]; np._cut(a, list(k) if np.ndim(k) else [i * (n // k) + min(i, n % k) for i in range(1, k)], axis)
np.split(a, indices_or_sections, axis=0): assert np.ndim(indices_or_sections) or a.shape[axis] % indices_or_sections == 0; np.array_split(a, indices_or_sections, axis)
np.hsplit(a, k): np.split(a, k, min(1, a.ndim - 1))
np.vsplit(a, k): np.split(a, k, 0)
np.take(a, indices, axis=None): np._copy(np.ravel(a)[np._counted(indices)] if axis is None else np.asarray(a)[np._along(a, axis, np._counted(indices))])[()]
np._beside(shape, indices, axis): grid = np._grid(shape); grid[axis] = indices; tuple(grid)
np.take_along_axis(a, indices, axis): a[np._beside(a.shape, indices, axis)]
np.put_along_axis(a, indices, values, axis): a[np._beside(a.shape, indices, axis)] = values
np._ranked(a, rank): np._reshape(a, (1,) * (rank - np.ndim(a)) + np.shape(a))
np._slab(a, values, axis): new = np.moveaxis(np._ranked(np.array(values, a.dtype), a.ndim), 0, axis); np.broadcast_to(new, a.shape[:axis] + (new.shape[axis],) + a.shape[axis + 1:])
np._inserted(a, i, values, axis): before, after = np._cut(a, [i], axis); np._concatenate([before, np._slab(a, values, axis), after], axis)
np.insert(arr, obj, values, axis=None): a = np.ravel(arr) if axis is None else np.asarray(arr); _refuse('np.insert takes only one place here: use np.concatenate') if np.ndim(obj) else np._inserted(a, obj, values, np._axis(axis or 0, a.ndim))
np.delete(arr, obj, axis=None): keep = np.ones(np.size(arr, axis), bool); keep[obj] = False; np.take(arr, np.flatnonzero(keep), axis)
np.repeat(a, repeats, axis=None): n = np.size(a, axis); np.take(a, np.array([i for i, count in enumerate(np.broadcast_to(repeats, n)) for _ in range(count)], int), axis)
np.tile(a, reps): b = np._ranked(a, len(np._ints(reps))); r = (1,) * (b.ndim - len(np._ints(reps))) + np._ints(reps); b[np.ix_(*[np.arange(n * k) % n for n, k in zip(b.shape, r)])]
np.matlib.repmat(a, m, n): np.tile(a, (m, n))
np._rolled(a, shift, axis): n = np.size(a, axis); np._reshape(np.take(a, (np.arange(n) - shift) % n, axis), np.shape(a))
np.roll(a, shift, axis=None): np._rolled(a, np.sum(shift), None) if axis is None else functools.reduce(lambda b, pair: np._rolled(b, *pair), np.transpose([np.add(shift, np.multiply(axis, 0)), np.add(axis, np.multiply(shift, 0))]).reshape(-1, 2), a)
np._source(i, n, mode): np._chosen('mode', mode, {'constant': np.clip(i, 0, n - 1), 'edge': np.clip(i, 0, n - 1), 'wrap': i % n, 'reflect': n - 1 - abs(n - 1 - i % (2 * n - 2))})
np._framed(a, i, n, values): np.where(i < 0, values[0], np.where(i >= n, values[1], a)).astype(a.dtype)
np._padded(a, axis, widths, mode, values): n = a.shape[axis]; i = np.arange(-widths[0], n + widths[1]); b = np.take(a, np._source(i, n, mode), axis); np._framed(b, np._reshape(i, (-1,) + (1,) * (a.ndim - 1 - axis)), n, values) if mode == 'constant' else b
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
np.putmask(a, mask, values): a[...] = np.where(mask, np.take(values, np.arange(a.size) % np.size(values)).reshape(a.shape), a)
np.apply_along_axis(f, axis, a, *more): b = np.moveaxis(a, axis, -1); rows = np.array([f(row, *more) for row in np._reshape(b, (-1, b.shape[-1]))]); new = range(1, rows.ndim); np.moveaxis(np._reshape(rows, b.shape[:-1] + rows.shape[1:]), [i - rows.ndim for i in new], [np._axis(axis, b.ndim) + i - 1 for i in new])
np._broadcast(all): shape = np.shape(sum([np.zeros_like(a, int) for a in all])); [np.broadcast_to(a, shape) for a in all]
np._mapped(f, all, otypes): results = list(map(f, *[np.ravel(a) for a in all])); np._reshape(np.array(results, otypes[0] if otypes else np._dtype(results[0])), all[0].shape)
np.vectorize(f, otypes=None): lambda *x: np._mapped(f, np._broadcast(x), otypes)
np.argsort(a, axis=-1, kind=None): np.argsort(np.ravel(a)) if axis is None else np.apply_along_axis(lambda row: np.array(sorted(range(len(row)), lambda i: row[i]), int), axis, a) if np.size(a) > 1 else np.zeros_like(a, int)
np.sort(a, axis=-1): np.sort(np.ravel(a)) if axis is None else np.take_along_axis(np.asarray(a), np.argsort(a, axis), axis)
np.unique(a): np.array(list(set(np.ravel(a))), np._dtype(a))
np.bincount(a, weights=None, minlength=0): counts = np.zeros(max(minlength, np.max(np.append(a, -1)) + 1), int if weights is None else float); np.add.at(counts, np._counted(a), 1 if weights is None else weights); counts

# Arithmetic on each element.
np.subtract.at(a, index, b): np.add.at(a, index, -np.asarray(b))
np.true_divide = np.divide
np.negative(a): -np.asarray(a)
np.reciprocal(a): np.array(1 / np.asarray(a), np._dtype(a))[()]
np.square(a): np.multiply(np._counted(a), a)
np.absolute = np.abs
np.fabs(a): np.abs(np.float64(a))
np.fmax(a, b): np.where(np.isnan(a), b, np.where(np.isnan(b), a, np.maximum(a, b)))[()]
np.float_power(a, b): np.power(np.float64(a), b)
np.exp2(a): np.power(2.0, a)
np.log10(a): np.log(a) / np.log(10)
np.cbrt(a): np.sign(a) * np.abs(a) ** (1 / 3)
np.hypot(a, b): np.sqrt(np.square(a) + np.square(b))
np.clip(a, a_min=None, a_max=None): b = np.array(a) if a_min is None else np.maximum(a, a_min); b[()] if a_max is None else np.minimum(b, a_max)
np.heaviside(a, at_zero): np.where(np.equal(a, 0), at_zero, np.where(np.isnan(a), np.nan, np.greater(a, 0)))[()]
np.rint(a): near = np.floor(np.add(a, 0.5)); near - np.logical_and(near - a == 0.5, near % 2)
np.round(a, decimals=0): scale = 10.0 ** abs(decimals); np.array(np.rint(np.multiply(a, scale)) / scale if decimals > 0 else np.rint(np.divide(a, scale)) * scale, np._dtype(a))[()]
np.around = np.round
np.isnan(a): np.not_equal(a, a)
np.isinf(a): np.abs(a) == np.inf
np.isfinite(a): np.abs(a) < np.inf
np.nan_to_num(a, nan=0.0): most = np.finfo().max; np.where(np.isnan(a), nan, np.where(np.isinf(a), np.where(np.greater(a, 0), most, -most), a)).astype(np._dtype(a))[()]
np.isscalar(a): isinstance(a, (int, float, str, np.generic))
np.isclose(a, b, rtol=1e-5, atol=1e-8): np.equal(a, b) | np.isfinite(b) & (np.abs(np.float64(a) - b) <= atol + rtol * np.abs(b))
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
np._count(a, axis): np.size(a) if axis is None or not np.ndim(a) else functools.reduce(lambda n, i: n * np.shape(a)[i], np._ints(axis), 1)
np.mean(a, axis=None, *, keepdims=False): np.sum(a, axis, keepdims=keepdims) / np._count(a, axis)
np.average(a, axis=None, weights=None): np.mean(a, axis) if weights is None else np.average(np.moveaxis(a, axis, -1), -1, weights) if np.ndim(weights) < np.ndim(a) and axis != -1 else np.sum(np.multiply(a, weights), axis) / np.sum(weights, axis)
np.nansum(a, axis=None, *, keepdims=False): np.sum(np.where(np.isnan(a), 0, a), axis, keepdims=keepdims)
np._squares(a, axis, keepdims): np.sum(np.square(a - np.mean(a, axis, keepdims=True)), axis, keepdims=keepdims)
np.var(a, axis=None, *, ddof=0, keepdims=False): np._squares(a, axis, keepdims) / (np._count(a, axis) - ddof)
np.std(a, axis=None, *, ddof=0, keepdims=False): np._root(np.var(a, axis, ddof=ddof, keepdims=keepdims))
np.count_nonzero(a, axis=None, *, keepdims=False): np.sum(np.bool_(a), axis, keepdims=keepdims)
np.any(a, axis=None, *, keepdims=False): np.count_nonzero(a, axis, keepdims=keepdims) > 0
np.all(a, axis=None, *, keepdims=False): ~np.any(np.logical_not(a), axis, keepdims=keepdims)
np._running(f, a, axis): b = np.array(np._counted(np.ravel(a) if axis is None else np.atleast_1d(a))); rows = np.moveaxis(b, axis or 0, 0); [np.copyto(rows[i, ...], f(rows[i - 1], rows[i])) for i in range(1, len(rows))]; b
np.cumsum(a, axis=None): np._running(np.add, a, axis)
np.cumprod(a, axis=None): np._running(np.multiply, a, axis)
np._product(a, axis): functools.reduce(np.multiply, np.moveaxis(a, axis, 0), np.ones_like(np.sum(a, axis)))
np.prod(a, axis=None, *, keepdims=False): axes = range(np.ndim(a)) if axis is None or not np.ndim(a) else sorted(np._axes(a, axis)); np._reshape(functools.reduce(np._product, axes[::-1], np.array(np._counted(a))), np.shape(np.sum(a, axis, keepdims=keepdims)))[()]
np.product = np.prod
np.diff(a, n=1, axis=-1): b = np.asarray(a); np.diff((np.not_equal if b.dtype == bool else np.subtract)(b[np._along(b, axis, slice(1, None))], b[np._along(b, axis, slice(-1))]), n - 1, axis) if n else b
np.trace(a, offset=0, axis1=0, axis2=1): np.sum(np.diagonal(a, offset, axis1, axis2), -1)

# Products and linear algebra.
np.dot(a, b): np.multiply(a, b) if np.ndim(a) * np.ndim(b) == 0 else np.matmul(a, b) if np.ndim(b) < 3 else np.tensordot(a, b, (-1, -2))
np.inner(a, b): np.multiply(a, b) if np.ndim(a) * np.ndim(b) == 0 else np.tensordot(a, b, (-1, -1))[()]
np.vdot(a, b): np.ravel(a) @ np.ravel(b)
np.outer(a, b): np.ravel(a)[:, None] * np.ravel(b)
np.kron(a, b): x, y = np._ranked(a, np.ndim(b)), np._ranked(b, np.ndim(a)); odd = range(1, 2 * x.ndim, 2); np._reshape(np.expand_dims(x, odd) * np.expand_dims(y, [i - 1 for i in odd]), np.int64(np.multiply(x.shape, y.shape)))[()]
np._paired(a, axes, last): own = np._axes(a, axes); rest = [i for i in range(np.ndim(a)) if i not in own]; np._transpose(a, rest + own if last else own + rest), len(own)
np.tensordot(a, b, axes=2): i, j = axes if isinstance(axes, (tuple, list)) else (range(-axes, 0), range(axes)); (x, k), (y, _) = np._paired(a, i, True), np._paired(b, j, False); assert x.shape[x.ndim - k:] == y.shape[:k]; n = np._count(y, range(k)); np._reshape(np._reshape(x, (-1, n)) @ np._reshape(y, (n, -1)), x.shape[:x.ndim - k] + y.shape[k:])
np.linalg.multi_dot(arrays): functools.reduce(np.dot, arrays)
np.linalg.solve(a, b): np.linalg.inv(a) @ b
np.linalg.slogdet(a): log = np.linalg._logdet(a); np.sign(np.linalg.det(a / np.exp(np.where(np.isfinite(log), log, 0) / np.shape(a)[-1])[..., None, None])), log
np._power_norm(a, p, axis, keepdims): np.sum(np.abs(a) ** p if p else 1.0 * (a != 0), axis, keepdims=keepdims) ** (1 / (p or 1))
np._norm(a, p, axis, keepdims): np._root(np.sum(np.square(a), axis, keepdims=keepdims)) if p in (None, 'fro', 2) else (np.max if p > 0 else np.min)(np.abs(np.float64(a)), axis, keepdims=keepdims) if np.isinf(p) else np._power_norm(np.float64(a), p, axis, keepdims)
np.linalg.norm(a, ord=None, axis=None, keepdims=False): np._norm(a, ord, axis, keepdims) if ord in (None, 'fro') or (np.ndim(a) if axis is None else np.size(axis)) == 1 else _refuse('of the norms of a matrix, only the default is available, which is the root of the sum of its squares: leave out ord')

# Methods that are not just the function of the same name.
@np.ndarray.shape(a): np.shape(a)
@np.ndarray.ndim(a): np.ndim(a)
@np.ndarray.size(a): np.size(a)
@np.ndarray.dtype(a): np._dtype(a)
np._like(a, b): b[()] if isinstance(a, np.generic) else b
@np.ndarray.T(a): np._like(a, np.transpose(a))
np._place(a, i): np.unravel_index(np.arange(a.size)[i] if not isinstance(i, (int, np.int64)) else np._axis(i, a.size), a.shape)
np._put(a, i, values): a[np._place(a, i)] = values
@np.ndarray.flat(a): type('flat', (), {'__len__': lambda _: a.size, '__getitem__': lambda _, i: a[np._place(a, i)], '__setitem__': lambda _, i, x: np._put(a, i, x)})()
@np.ndarray.itemsize(a): 8
@np.ndarray.strides(a): tuple([8 * s for s in np._strides(a)])
np.ndarray.reshape(a, *shape, order='C'): np._like(a, np.reshape(a, shape, order))
np.ndarray.transpose(a, *axes): np._like(a, np.transpose(a, None if axes in [(), (None,)] else axes))
np.ndarray.squeeze(a, axis=None): np._like(a, np.squeeze(a, axis))
np.ndarray.flatten(a, order='C'): np.array(np.ravel(a, order))
np.ndarray.copy(a): np._like(a, np._copy(a))
np.ndarray.astype(a, dtype, copy=True): np._like(a, np.array(a, dtype, copy))
np.ndarray.sort(a, axis=-1): a[...] = np.sort(a, axis)
np.ndarray.fill(a, value): a[...] = value
np.ndarray.item(a, *index): np._item(a[index] if len(index) > 1 else np.ravel(a)[index[0]] if index else a)
np.ndarray.tolist(a): [row.tolist() for row in a] if np.ndim(a) else np._item(a)

# SciPy.
scipy.special.expit = np.sigmoid
scipy.special.erf = np.erf
scipy.special.erfc = np.erfc
scipy.special.gammaln = np.gammaln
scipy.special.digamma = np.digamma
scipy.special.logit(a): np.log(a / np.subtract(1, a))
scipy._top(a, axis): top = np.max(a, axis, keepdims=True); np.where(np.isfinite(top), top, 0)
scipy.special.logsumexp(a, axis=None, *, keepdims=False): top = scipy._top(a, axis); log = np.log(np.sum(np.exp(a - top), axis, keepdims=keepdims)); log + np._reshape(top, log.shape)
scipy.special.log_softmax(a, axis=None): b = a - scipy._top(a, axis); b - np.log(np.sum(np.exp(b), axis, keepdims=True))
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
		writeFunction("np."+name+"(a, b, out=None): None", func(m *Machine, x []Value) Value {
			return into(x[2], m.elementwise(symbol, m.Array(x[0]), m.Array(x[1])))
		})
	}
	for name := range strings.FieldsSeq("all any argmax argmin argsort choose clip cumprod cumsum diagonal dot max mean min nonzero prod ravel repeat round std sum swapaxes take trace var") {
		write("np.ndarray." + name + " = np." + name)
	}
}
