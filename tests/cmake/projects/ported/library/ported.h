#ifdef __cplusplus
extern "C"
#endif
double diagonal(const char *text);
