#include "ported.h"

int main(void) { return diagonal("") != 4; }
