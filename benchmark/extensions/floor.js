// A /btw that does no work: it shows the expected word at once. No real one can be faster.
export default (pi) => {
  let uses = 0;
  pi.registerCommand("btw", {
    handler: (_args, ctx) => {
      const word = `zq${++uses}qz`;
      return ctx.ui.custom((_tui, _theme, _keys, done) => ({
        render: () => [word],
        invalidate() {},
        handleInput: () => done(),
      }));
    },
  });
};
