// Kept apart from the schemas, so that pages can know this refusal without loading zod.
export const NAME_IS_TAKEN = 'is already in use: choose another';
