extern "C" int from_parent() { return __cplusplus / 100 % 100; }
