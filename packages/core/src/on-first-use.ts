/** Puts off making a value, such as a schema that most starts never need, and then keeps it. */
export function onFirstUse<T extends object>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
