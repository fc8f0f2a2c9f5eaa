/* clang's CUDA prelude includes this header of cuRAND, which the CUDA wheels leave out.
 * This folder is searched last, so a real one is found first. */
