/** Maximum bracket depth in the input. Types in real programs nest a few dozen levels at most. */
export const MAX_NESTING = 1000;

export class NestingLimitError extends Error {
  constructor(limit = MAX_NESTING) {
    super(`brackets nest more than ${limit} deep`);
  }
}
