import { ELEMENT, type Graph } from './graph.js';
import type { Weights } from './safetensors.js';

// Locks and gates rely on the exact results of each dtype: in integers, the least change alters
// how activations are rounded.

/** Adds the parts of a transformer layer to a graph. The names are those of the checkpoint. */
export interface LayerParts {
  attend(x: string, projections: string[], heads: number, positionBias: string[]): string;
  /** Applies a dense layer and GELU to the result of `norm`. */
  expand(x: string, dense: string, norm: string): string;
  /** Applies a dense layer if one is named, adds `skip`, and normalises. */
  addAndNorm(x: string, skip: string, norm: string, dense?: string): string;
}

interface Source {
  graph: Graph;
  read: (name: string) => Weights;
  epsilon: number;
}

interface Dense {
  /** As PyTorch stores them, with a row for each output. */
  weights: Weights;
  bias: Weights;
}

const LARGEST_BYTE = 127;
const ZERO_POINT = 128;
const LEAST_GAIN = 0.1;
/** The least value of GELU is about minus this. */
const GELU_DIP = 0.17;

/** The parts for `fp32` and `q8`, in ONNX Runtime's fused operators. */
export function fusedParts({ graph, read, epsilon }: Source, quantised: boolean): LayerParts {
  const product = (x: string, dense: string): string => {
    const weights = read(`${dense}.weight`);
    return quantised
      ? tokenScaled(graph, x, graph.op('Abs', [x]))(weights, sevenBits)
      : graph.op('MatMul', [x, graph.op('Transpose', [graph.weights(weights)])]);
  };
  const stored = (name: string): string => graph.weights(read(name));
  const mask = graph.op('Cast', [graph.input('attention_mask', ELEMENT.int64)], {
    to: ELEMENT.int32,
  });
  return {
    attend(x, projections, heads, positionBias) {
      const biases = Float32Array.from(
        projections.flatMap((name) => [...read(`${name}.bias`).values]),
      );
      const inputs = [...projections.map((name) => product(x, name)), graph.constant(biases), mask];
      return graph.op('com.microsoft.MultiHeadAttention', [...inputs, ...positionBias], {
        num_heads: heads,
      });
    },
    expand: (x, dense) =>
      graph.op('com.microsoft.BiasGelu', [product(x, dense), stored(`${dense}.bias`)]),
    addAndNorm(x, skip, norm, dense) {
      const constants = [`${norm}.weight`, `${norm}.bias`, ...(dense ? [`${dense}.bias`] : [])];
      return graph.op(
        'com.microsoft.SkipLayerNormalization',
        [dense ? product(x, dense) : x, skip, ...constants.map(stored)],
        { epsilon: { float: epsilon } },
      );
    },
  };
}

/**
 * The parts for `w8a8` and `int8`, whose texts are never padded. They need no attention mask, and
 * avoid SkipLayerNormalization, which is slower than its two steps.
 */
export function unpaddedParts({ graph, read, epsilon }: Source, byToken: boolean): LayerParts {
  const denseOf = (name: string): Dense => ({
    weights: read(`${name}.weight`),
    bias: read(`${name}.bias`),
  });
  const gelus = new Set<string>();
  const apply = (x: string, denses: Dense[]): string[] => {
    if (!byToken) return textScaled(graph, x, denses);
    const multiply = gelus.has(x)
      ? tokenScaled(graph, x, x, GELU_DIP)
      : tokenScaled(graph, x, graph.op('Abs', [x]));
    return denses.map(({ weights, bias }) =>
      graph.op('Add', [multiply(weights, eightBits), graph.weights(bias)]),
    );
  };
  return {
    attend: (x, projections, heads, positionBias) =>
      graph.op(
        'com.microsoft.MultiHeadAttention',
        [...apply(x, projections.map(denseOf)), ...positionBias.flatMap((bias) => ['', '', bias])],
        { num_heads: heads },
      ),
    expand(x, name, norm) {
      const dense = denseOf(name);
      const input = byToken ? withoutGains(graph, x, read(`${norm}.weight`), dense) : x;
      const wide = graph.op('com.microsoft.Gelu', apply(input, [dense]));
      gelus.add(wide);
      return wide;
    },
    addAndNorm: (x, skip, norm, dense) =>
      graph.op(
        'LayerNormalization',
        [
          graph.op('Add', [...(dense ? apply(x, [denseOf(dense)]) : [x]), skip]),
          graph.weights(read(`${norm}.weight`)),
          graph.weights(read(`${norm}.bias`)),
        ],
        { epsilon: { float: epsilon } },
      ),
  };
}

/**
 * A layer norm's few large gains would leave the other numbers of a token only a few levels. This
 * moves them from x into the weights that follow.
 */
function withoutGains(graph: Graph, x: string, gains: Weights, { weights }: Dense): string {
  const moved = gains.values.map((gain) => Math.max(Math.abs(gain), LEAST_GAIN));
  for (let at = 0; at < weights.values.length; at++)
    weights.values[at]! *= moved[at % moved.length]!;
  return graph.op('Mul', [x, graph.constant(moved.map((gain) => 1 / gain))]);
}

/**
 * Rounds x to bytes, and returns a function that multiplies it by weights in integers. Each token
 * has its own scale, which keeps a text's vector independent of the others in its batch.
 */
function tokenScaled(
  graph: Graph,
  x: string,
  magnitudes: string,
  leastRange = 1e-12,
): (weights: Weights, scaleOf: ScaleOf) => string {
  const scalar = (value: number): string => graph.constant(Float32Array.of(value), []);
  const zero = graph.constant(Uint8Array.of(ZERO_POINT), []);
  const largest = graph.op('ReduceMax', [magnitudes], { axes: [2] });
  const range = graph.op('Max', [largest, scalar(leastRange)]);
  const step = scalar(1 / LARGEST_BYTE);
  const rounded = graph.op('QuantizeLinear', [graph.op('Div', [x, range]), step, zero]);
  return (weights, scaleOf) => {
    const [bytes, scales] = quantised(graph, weights, scaleOf);
    const inputs = [rounded, bytes, step, scales, zero];
    return graph.op('Mul', [graph.op('com.microsoft.MatMulIntegerToFloat', inputs), range]);
  };
}

/** Applies dense layers in integers, with one scale for all of x, which must be a single text. */
function textScaled(graph: Graph, x: string, denses: Dense[]): string[] {
  const [rounded, step, zero] = graph.ops('DynamicQuantizeLinear', [x], {}, 3);
  return denses.map(({ weights, bias }) => {
    const [bytes, scales] = quantised(graph, weights, sevenBits);
    const inputs = [rounded!, bytes, step!, scales, zero!, '', graph.weights(bias)];
    return graph.op('com.microsoft.MatMulIntegerToFloat', inputs);
  });
}

/**
 * Gives the step to which one output's weights are rounded. A processor without VNNI adds the
 * products of two neighbouring weights in 16 bits, which overflow if their sum is over 128 steps.
 */
type ScaleOf = (weights: Float32Array) => number;

const sevenBits: ScaleOf = (weights) => {
  let largest = 0;
  for (let at = 0; at < weights.length; at++) largest = Math.max(largest, Math.abs(weights[at]!));
  return largest / 63;
};

const eightBits: ScaleOf = (weights) => {
  let largest = 0;
  for (let at = 0; at < weights.length; at += 2) {
    const [a, b] = [weights[at]!, weights[at + 1] ?? 0];
    largest = Math.max(largest, Math.abs(a), Math.abs(b), Math.abs(a + b));
  }
  return largest / LARGEST_BYTE;
};

/** Adds weights as bytes, with a column for each output, and the scale of each column. */
function quantised(graph: Graph, { dims, values }: Weights, scaleOf: ScaleOf): [string, string] {
  const [outputs, inputs] = dims as [number, number];
  const bytes = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let row = 0; row < outputs; row++) {
    const own = values.subarray(row * inputs, (row + 1) * inputs);
    const scale = (scales[row] = scaleOf(own) || 1);
    for (let at = 0; at < inputs; at++) {
      bytes[at * outputs + row] = Math.floor(own[at]! / scale + 0.5);
    }
  }
  return [graph.constant(bytes, [inputs, outputs]), graph.constant(scales)];
}
