package python

import "strings"

// A function of PyTorch's is also a method of its tensors. It is given NumPy's arrays,
// and those that it returns become tensors.
func init() {
	write(`
torch.float torch.float16 torch.float32 torch.float64 torch.double torch.half = np.dtype(float)
torch.int torch.int32 torch.int64 torch.long = np.dtype(int)
torch.bool = np.dtype(bool)
torch.pi = np.pi
torch.inf = np.inf
torch.nan = np.nan
torch.no_grad torch.set_grad_enabled torch.set_default_dtype torch.set_default_tensor_type torch.set_printoptions torch.device = _inert()
torch.cuda.is_available(): False
torch.manual_seed = np.random.seed
torch.Generator(device=None): torch
torch.Size = tuple
torch.finfo = np.finfo

# New tensors.
torch.tensor(data, dtype=None): np.array(data, dtype)
torch.as_tensor torch.from_numpy torch.autograd.Variable torch.nn.Parameter torch.nn.parameter.Parameter = np.asarray
torch._new(x, dtype): _refuse('a tuple here may be a shape or the numbers: use torch.zeros or torch.tensor') if x and isinstance(x[0], tuple) else np.zeros(x or 0, dtype) if not x or np.isscalar(x[0]) else np.asarray(x[0], dtype)
torch.Tensor(*x): torch._new(x, float)
torch.FloatTensor torch.DoubleTensor = torch.Tensor
torch.LongTensor(*x): torch._new(x, int)
torch.zeros(*lengths, shape=None): np.zeros(shape or lengths)
torch.empty = torch.zeros
torch.ones(*lengths, shape=None): np.ones(shape or lengths)
torch.rand(*lengths, shape=None): np.random.random(shape or lengths)
torch.randn(*lengths, shape=None): np.random.standard_normal(shape or lengths)
torch.rand_like(a): np.random.random(a.shape)
torch.randn_like(a): np.random.standard_normal(a.shape)
torch.randint(*x, low=0, high=None, shape=None): bounds, lengths = (x[:-1], x[-1]) if shape is None else (x, shape); np.random.randint(*((low, high) if not bounds else bounds if high is None else (bounds[0], high)), size=lengths)
torch.randperm = np.random.permutation
torch.normal(mean, std, shape=None): np.random.normal(mean, std, shape)
torch.bernoulli(a, p=None): 1.0 * (np.random.random(a.shape) < (a if p is None else p))
torch.Tensor.bernoulli_(a, p=0.5): np._filled(a, np.random.random(a.shape) < p)
torch.clone = np.copy
torch.Tensor.new_zeros(a, *shape): np.zeros(shape, a.dtype)
torch.Tensor.new_empty = torch.Tensor.new_zeros
torch.Tensor.new(a, *x): torch._new(x, a.dtype)
torch.Tensor.new_ones(a, *shape): np.ones(shape, a.dtype)

# What is written into a tensor by zero_, fill_ and the like.
_in_place(a, f, *x, **k): b = f(*x, **k); setattr(a, 'data', b) if np._shares(a, b) else np.copyto(a, b); a
torch.Tensor.zero = np.zeros_like
torch.Tensor.fill = np.full_like
torch.Tensor.copy(a, b): np._copy(np.broadcast_to(b, a.shape))
torch.Tensor.normal(a, mean=0.0, std=1.0): np.random.normal(mean, std, a.shape)
torch.Tensor.uniform(a, low=0.0, high=1.0): np.random.uniform(low, high, a.shape)
torch.nn.init.normal_(a, mean=0.0, std=1.0): np._filled(a, np.random.normal(mean, std, a.shape))
torch.nn.init.uniform_(x, a=0.0, b=1.0): np._filled(x, np.random.uniform(a, b, x.shape))
torch.nn.init.xavier_normal_(a, gain=1.0): torch.nn.init.normal_(a, 0, gain * (2 / sum(a.shape[:2]) / np.prod(a.shape[2:])) ** 0.5)
torch.nn.init.xavier_uniform_(a, gain=1.0): bound = gain * (6 / sum(a.shape[:2]) / np.prod(a.shape[2:])) ** 0.5; torch.nn.init.uniform_(a, -bound, bound)
torch.nn.init.zeros_(a): np._filled(a, 0)
torch.nn.init.ones_(a): np._filled(a, 1)

# Types. Nothing cuts a tensor off from its gradient, since the check is of the loss as it is computed.
@torch.Tensor.shape(a): a.shape
@torch.Tensor.ndim(a): a.ndim
@torch.Tensor.dtype(a): a.dtype
@torch.Tensor.device(a): 'cpu'
@torch.Tensor.is_cuda(a): False
@torch.Tensor.requires_grad(a): False
@torch.Tensor.data(a): a
@torch.Tensor.T(a): a.T
@torch.Tensor.mT(a): np.swapaxes(a, -1, -2)
@torch.Tensor.grad(a): _refuse('.grad is not available, since only gradients by hand are checked: leave this line out')
torch.Tensor.backward(a, *x, **k): None
torch.Tensor.retain_grad = torch.Tensor.backward
torch.Tensor.detach torch.Tensor.cpu torch.Tensor.cuda torch.Tensor.requires_grad_ = _same
torch.Tensor.numpy(a): a
torch.Tensor.item = np._item
torch.Tensor.tolist = np.ndarray.tolist
torch.Tensor.size(a, axis=None): a.shape if axis is None else a.shape[axis]
torch.Tensor.dim torch.Tensor.ndimension = np.ndim
torch.numel torch.Tensor.nelement = np.size
torch.is_tensor = lambda x: isinstance(x, torch.Tensor)
torch.Tensor.float(a): np.asarray(a, float)
torch.Tensor.double = torch.Tensor.float
torch.Tensor.long(a): np.asarray(a, int)
torch.Tensor.int = torch.Tensor.long
torch.Tensor.bool(a): np.asarray(a, bool)
torch.Tensor.type_as(a, other): np.asarray(a, other.dtype)
torch.Tensor.type(a, dtype): np.asarray(a, dtype)
torch.Tensor.to(a, *x, dtype=None): functools.reduce(lambda b, to: np.asarray(b, to.dtype) if isinstance(to, np.ndarray) else np.asarray(b, to) if isinstance(to, ('dtype', 'function')) else b, x + (dtype,), a)

# Shapes.
torch.reshape(a, *lengths, shape=None): np._reshape(a, shape or lengths)
torch.Tensor.view(a, *shape): b = np._reshape(a, shape); b if np._shares(a, b) or not a.size else _refuse('PyTorch has no view of this tensor in that shape: use .reshape')
torch.Tensor.view_as(a, other): torch.Tensor.view(a, other.shape)
torch.Tensor.reshape_as(a, other): np._reshape(a, other.shape)
torch.Tensor.contiguous = np._packed
torch.flatten(a, start_dim=0, end_dim=-1): np._reshape(a, a.shape[:start_dim] + (-1,) + a.shape[end_dim:][1:])
torch.t(a): a.T
torch.transpose(a, dim0, dim1): np.swapaxes(a, dim0, dim1)
torch.permute(a, *order, axis=None): np._transpose(a, axis or order)
torch.movedim = np.moveaxis
torch.unsqueeze = np.expand_dims
torch.squeeze(a, axis=None): np.squeeze(a, None if axis is None else [i for i in np._ints(axis) if a.shape[i] == 1])
torch.Tensor.expand(a, *shape): s = np._ints(shape); np.broadcast_to(a, [a.shape[i - len(s)] if n == -1 else n for i, n in enumerate(s)])
torch.Tensor.expand_as(a, other): np.broadcast_to(a, other.shape)
torch.Tensor.repeat(a, *reps): np.tile(a, reps)
torch.repeat_interleave = np.repeat
torch.flip(a, *axes, axis=None): np.array(np.flip(a, axes or axis))
torch.rot90(a, k=1, axis=(0, 1)): np.array(np.rot90(a, k, axis))
torch.concatenate(arrays, axis=0): b = np.concatenate([a for a in arrays if a.shape != (0,)] or arrays, axis); np._packed(np.asarray(b, np._dtype([np.zeros((), a.dtype) for a in arrays])))
torch.cat torch.concat = torch.concatenate
torch.stack(arrays, axis=0): np._packed(np.stack(arrays, axis))
torch.split(a, sizes, axis=0): tuple(np._cut(a, list(np.cumsum(sizes)[:-1]) if np.ndim(sizes) else range(sizes, a.shape[axis], sizes), axis))
torch.chunk(a, chunks, axis=0): torch.split(a, -(-a.shape[axis] // chunks), axis)
torch.unbind(a, axis=0): tuple(np.moveaxis(a, axis, 0))
torch.narrow(a, axis, start, length): a[np._along(a, axis, slice(start, None))][np._along(a, axis, slice(length))]
torch.Tensor.unfold(a, dimension, size, step): np.lib.stride_tricks.sliding_window_view(a, size, dimension)[np._along(a, dimension, slice(None, None, step))]
torch.diagonal(a, offset=0, dim1=0, dim2=1): np.diagonal(a, offset, dim1, dim2)
torch.diag_embed(a): np.where(np.eye(a.shape[-1]), a[..., None], False)
torch.diag(a, diagonal=0): np._copy(np.diag(a, diagonal))
torch.tril(a, diagonal=0): np.tril(a, diagonal)
torch.triu(a, diagonal=0): np.triu(a, diagonal)

# Picking.
torch.index_select(a, axis, index): np.take(a, np.ravel(index), axis)
torch.gather(a, axis, index): a[np._beside(index.shape, index, axis)]
torch._source(src, index): src[tuple([slice(n) for n in index.shape])] if np.ndim(src) else src
torch.scatter(a, axis, index, src=None, value=None): b = np.array(a); b[np._beside(index.shape, index, axis)] = torch._source(value if src is None else src, index); b
torch.scatter_add(a, axis, index, src): b = np.array(a); np.add.at(b, np._beside(index.shape, index, axis), torch._source(src, index)); b
torch.index_add(a, axis, index, source): b = np.array(a); np.add.at(b, np._along(a, axis, index), source); b
torch.masked_fill(a, mask, value): np.array(np.where(mask, value, a), a.dtype)
torch.nonzero(a, as_tuple=False): np.nonzero(a) if as_tuple else np.argwhere(a)
torch.Tensor.where(a, condition, other): np.where(condition, a, other)

# Arithmetic.
torch.add(a, b, *, alpha=1): np.add(a, b if alpha is 1 else b * alpha)
torch.sub(a, b, *, alpha=1): np.subtract(a, b * alpha)
torch.mul = np.multiply
torch.div = np.divide
torch.neg = np.negative
torch.pow(a, exponent): np.power(a, exponent)
torch.rsqrt(a): 1 / np.sqrt(a)
torch.sign(a): np.sign(np.where(np.isnan(a), False, a))
torch.reciprocal(a): 1 / a
torch.clamp = np.clip
torch.clamp_min(a, a_min): np.maximum(a, a_min)
torch.clamp_max(a, a_max): np.minimum(a, a_max)
torch.gt = np.greater
torch.ge = np.greater_equal
torch.lt = np.less
torch.le = np.less_equal
torch.eq = np.equal
torch.ne = np.not_equal
torch.equal = np.array_equal
torch.mm torch.mv torch.bmm torch.dot = np.matmul
torch.ger = np.outer
torch.addmm(a, b, c): a + b @ c
torch.tensordot(a, b, dims=2): np.tensordot(a, b, dims)
torch.einsum(subscripts, *x): np.einsum(subscripts, *(x[0] if isinstance(x[0], (list, tuple)) else x))
torch.inverse torch.linalg.inv = np.linalg.inv
torch.det = np.linalg.det

# Reductions. The largest along an axis comes with its place.
torch._Best = collections.namedtuple('max', 'values indices')
torch._along(a, axis, keepdims, *both): torch._Best(*[torch._reduced(f, a, axis, keepdims) for f in both])
torch._axes(axis): None if isinstance(axis, (tuple, list)) and not axis else axis
torch._reduced(f, a, axis, keepdims): np._packed(f(a, axis if f in (np.all, np.any) else torch._axes(axis), keepdims=keepdims))
torch._best(a, other, keepdims, of, where, between): of(a) if other is None else torch._along(a, other, keepdims, of, where) if np.isscalar(other) else between(a, other)
torch.max(a, axis=None, keepdims=False): torch._best(a, axis, keepdims, np.max, np.argmax, np.maximum)
torch.min(a, axis=None, keepdims=False): torch._best(a, axis, keepdims, np.min, np.argmin, np.minimum)
torch.var(a, axis=None, unbiased=True, keepdims=False, correction=None): np.var(a, ddof=axis) if isinstance(axis, bool) else np.var(a, torch._axes(axis), ddof=unbiased if correction is None else correction, keepdims=keepdims)
torch.std(a, axis=None, unbiased=True, keepdims=False, correction=None): np._root(torch.var(a, axis, unbiased, keepdims, correction))
torch.norm(a, p=2, axis=None, keepdims=False): np._norm(a, p, torch._axes(axis), keepdims)
torch.linalg.norm = np.linalg.norm
torch.cumsum(a, axis): np._packed(np.cumsum(a, axis).reshape(a.shape))
torch.cumprod(a, axis): np._packed(np.cumprod(a, axis).reshape(a.shape))
torch.argsort(a, axis=-1, descending=False): np.argsort(a * (-1 if descending else 1), axis)
torch.logsumexp(a, axis, keepdims=False): scipy.special.logsumexp(a, axis, keepdims=keepdims)

# Networks.
F = _module('F')
F._axis(a, axis): int(a.ndim not in (0, 1, 3)) if axis is None else axis
F.log_softmax(a, axis=None): np._packed(scipy.special.log_softmax(a, F._axis(a, axis)))
F.softmax(a, axis=None): np.exp(F.log_softmax(a, axis))
torch.log_softmax = F.log_softmax
torch.softmax = F.softmax
F.sigmoid = np.sigmoid
F.tanh = np.tanh
F.softplus(a, beta=1): np.softplus(beta * a) / beta
F.logsigmoid(a): -np.softplus(-a)
F.relu(a): np.maximum(a, 0)
torch.relu = F.relu
F.leaky_relu(a, negative_slope=0.01): np.where(a > 0, a, negative_slope * a)
F.gelu(a): a * (1 + np.erf(a / np.sqrt(2))) / 2
F.elu(a, alpha=1.0): np.where(a > 0, a, alpha * np.expm1(np.minimum(a, 0)))
F.silu(a): a * np.sigmoid(a)
F.linear(a, weight, bias=None): a @ weight.T + (0 if bias is None else bias)
F.one_hot(a, num_classes=-1): 1 * (a[..., None] == np.arange(num_classes if num_classes > 0 else np.max(a) + 1))
F._reduced(a, reduction): {'mean': np.mean, 'sum': np.sum, 'none': _same}[reduction](a)
F.nll_loss(a, target, *, reduction='mean'): F._reduced(-np.take_along_axis(a, target[:, None], 1)[:, 0], reduction)
F.cross_entropy(a, target, *, reduction='mean'): F.nll_loss(F.log_softmax(a, 1), target, reduction=reduction)
F.mse_loss(a, target, *, reduction='mean'): F._reduced((a - target) ** 2, reduction)
F.pad(a, pad, mode='constant', value=0): np.pad(a, [(0, 0)] * (a.ndim - len(pad) // 2) + list(zip(pad[::2], pad[1::2]))[::-1], {'replicate': 'edge', 'circular': 'wrap'}.get(mode, mode), value)
torch.nn.Module = type('Module', (), {'training': True, '__call__': lambda self, *x, **k: self.forward(*x, **k), 'register_buffer': lambda self, name, a: setattr(self, name, a), 'to': lambda self, *x: self, 'double': lambda self: self})
torch._Context = type('ctx', (), {'needs_input_grad': (True,) * 16, 'save_for_backward': lambda self, *x: setattr(self, 'saved_tensors', x)})
torch.autograd.Function = type('Function', (), {'apply': classmethod(lambda cls, *x: cls.forward(torch._Context(), *x))})`)

	for name := range strings.FieldsSeq(`abs allclose arange ceil clip cos cosh diagflat divide empty_like erf exp expm1 eye floor full full_like hstack isfinite isinf isnan kron
		linspace log log10 log1p log2 logaddexp logical_and logical_not logical_or matmul maximum minimum moveaxis multiply nan_to_num ones_like
		outer ravel roll round sigmoid sin sinh sqrt square subtract swapaxes tan tanh tile trace vstack where zeros_like`) {
		write("torch." + name + " = np." + name)
	}
	for name := range strings.FieldsSeq("all any amax amin argmax argmin count_nonzero mean prod sum") {
		write("torch." + name + "(a, axis=None, keepdims=False): torch._reduced(np." + name + ", a, axis, keepdims)")
	}
}
