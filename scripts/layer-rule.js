import { dirname, relative, resolve, sep } from 'node:path';

/**
 * An ESLint rule: a folder of `root` may import only the folders before it in `layers`. It covers
 * static, dynamic and type-only imports. The entry points at the top of `root` are above every layer.
 */
export const layerRule = (layers, root = 'src') => ({
  meta: { type: 'problem', schema: [] },
  create(context) {
    const partsOf = (path) => relative(resolve(context.cwd, root), path).split(sep);
    const [own, ...below] = partsOf(context.filename);
    if (below.length === 0 || own === '..') return {};
    if (!layers.includes(own)) {
      const message = `${root}/${own} is not a layer. Add it to its list in eslint.config.js.`;
      return { Program: (node) => context.report({ node, message }) };
    }
    const allowed = layers.slice(0, layers.indexOf(own) + 1);
    const check = ({ source }) => {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
      const [target] = partsOf(resolve(dirname(context.filename), source.value));
      if (allowed.includes(target) || target === '..') return;
      const message = `${root}/${own} must not import ${root}/${target}, which is above it.`;
      context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
});
