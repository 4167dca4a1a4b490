"""Rule probabilities computed from embeddings (Kim, Dyer and Rush, 2019), and their gradients.

    P(start → A)  ∝  exp(u_A · f(start) + b_A)
    P(A → B C)    ∝  exp(u_BC · A + b_BC)
    P(T → w)      ∝  exp(u_w · g(T) + b_w)

f and g are residual networks. `grad_x` is the gradient of the objective with respect to `x`.
"""

import math

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.inducers.dense.grammar import Weights

_BLOCKS = 2
# No rule falls further below its symbol's likeliest, so none is 0 in single precision.
_LEAST_LOGIT = -25.0

Shapes = dict[str, tuple[int, int]]


class Network:
    """All parameters lie in `flat`, and `parameters` names its parts."""

    def __init__(
        self, nonterminals: int, preterminals: int, words: int, width: int, kind: type = np.float32
    ) -> None:
        symbols = nonterminals + preterminals
        self._heads = (
            _Head("root", 1, symbols, width, _BLOCKS),
            _Head("rules", nonterminals, symbols**2, width, 0),
            _Head("words", preterminals, words, width, _BLOCKS),
        )
        shapes = {name: shape for head in self._heads for name, shape in head.shapes.items()}
        self.flat: Floats = np.zeros(sum(map(math.prod, shapes.values())), kind)
        self._grad_flat = np.zeros_like(self.flat)
        self.parameters, self._grads = _parts(self.flat, shapes), _parts(self._grad_flat, shapes)

    def start(
        self, vectors: Floats, centres: Floats, counts: Ints, random: np.random.Generator
    ) -> None:
        """Set the parameters that training starts from.

        Each preterminal emits the words near its centre, and the rules are nearly uniform.
        """
        parts = self.parameters
        for name, part in parts.items():
            if not name.endswith("bias"):
                part[:] = random.uniform(-1, 1, part.shape) * math.sqrt(6 / sum(part.shape))
        symbols, output = parts["rules symbols"], parts["rules output"]
        symbols[:] = random.normal(0, 0.5, symbols.shape)
        output[:] = random.normal(0, 0.1 / math.sqrt(len(output)), output.shape)
        # A word's logit starts as ten times its cosine with the centre, plus ln of its count.
        parts["words symbols"][:], parts["words output"][:] = 4 * centres, 2.5 * vectors.T
        parts["words output bias"][:] = np.log(counts + 1)
        for block in range(_BLOCKS):
            parts[f"words {block} out"] *= 0.1

    def weights(self) -> Weights:
        root, rules, words = (head.forward(self.parameters) for head in self._heads)
        return Weights(root[0], rules.reshape(len(rules), root.size, root.size), words)

    def gradient(self, grad_weights: Weights) -> Floats:
        """Backpropagate from the gradient of the last `weights()` to that of `flat`."""
        for head, grad_probs in zip(self._heads, grad_weights, strict=True):
            head.backward(self.parameters, grad_probs, self._grads)
        return self._grad_flat


class _Head:
    """A distribution over `choices` for each of `symbols`."""

    def __init__(self, name: str, symbols: int, choices: int, width: int, blocks: int) -> None:
        self._symbols, self._output = f"{name} symbols", f"{name} output"
        self._blocks = [(f"{name} {block} in", f"{name} {block} out") for block in range(blocks)]
        layers = {layer: width for block in self._blocks for layer in block}
        self.shapes: Shapes = {self._symbols: (symbols, width)}
        for layer, size in (layers | {self._output: choices}).items():
            self.shapes |= {layer: (width, size), f"{layer} bias": (1, size)}
        self._inputs: dict[str, Floats] = {}
        self._active: dict[str, Floats] = {}

    def forward(self, parameters: dict[str, Floats]) -> Floats:
        def linear(layer: str, inputs: Floats) -> Floats:
            self._inputs[layer] = inputs
            outputs: Floats = inputs @ parameters[layer]
            outputs += parameters[f"{layer} bias"]
            return outputs

        def rectified(layer: str, inputs: Floats) -> Floats:
            self._active[layer] = np.maximum(linear(layer, inputs), 0)
            return self._active[layer]

        vectors = parameters[self._symbols]
        for first, second in self._blocks:
            vectors = vectors + rectified(second, rectified(first, vectors))
        logits = linear(self._output, vectors)
        logits -= logits.max(1, keepdims=True)
        self._probs = np.exp(np.maximum(logits, _LEAST_LOGIT, out=logits), out=logits)
        self._probs /= self._probs.sum(1, keepdims=True)
        return self._probs

    def backward(
        self, parameters: dict[str, Floats], grad_probs: Floats, grads: dict[str, Floats]
    ) -> None:
        def linear(layer: str, grad_outputs: Floats) -> Floats:
            np.matmul(self._inputs[layer].T, grad_outputs, out=grads[layer])
            grads[f"{layer} bias"][:] = grad_outputs.sum(0)
            return grad_outputs @ parameters[layer].T

        def rectified(layer: str, grad_outputs: Floats) -> Floats:
            return linear(layer, grad_outputs * (self._active[layer] > 0))

        grad_probs = grad_probs.reshape(self._probs.shape)
        grad_logits = grad_probs - np.vecdot(grad_probs, self._probs)[:, None]
        grad_logits *= self._probs
        grad_vectors = linear(self._output, grad_logits)
        for first, second in reversed(self._blocks):
            grad_vectors = grad_vectors + rectified(first, rectified(second, grad_vectors))
        grads[self._symbols][:] = grad_vectors


def _parts(flat: Floats, shapes: Shapes) -> dict[str, Floats]:
    parts = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
    return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}
