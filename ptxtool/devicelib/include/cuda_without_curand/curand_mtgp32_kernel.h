/* clang's CUDA wrapper includes this header of cuRAND, which a plain install lacks.
 * This folder is searched last, so a real one is found first. */
