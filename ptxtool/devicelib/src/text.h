/* The string functions that exist for both char and wchar_t. The includer defines Char, and
 * STR(name) to give a function's name. */

static int contains(const Char *set, Char wanted) {
  while (*set && *set != wanted) set++;
  return *set != 0;
}

size_t STR(nlen)(const Char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

Char *COPY_TO_END(cpy)(Char *restrict to, const Char *restrict from) {
  while ((*to = *from++)) to++;
  return to;
}

Char *COPY_TO_END(ncpy)(Char *restrict to, const Char *restrict from, size_t size) {
  size_t length = STR(nlen)(from, size);
  for (size_t i = 0; i < size; i++) to[i] = i < length ? from[i] : 0;
  return to + length;
}

Char *STR(cpy)(Char *restrict to, const Char *restrict from) {
  return COPY_TO_END(cpy)(to, from), to;
}

Char *STR(ncpy)(Char *restrict to, const Char *restrict from, size_t size) {
  return COPY_TO_END(ncpy)(to, from, size), to;
}

Char *STR(cat)(Char *restrict to, const Char *restrict from) {
  return STR(cpy)(to + STR(len)(to), from), to;
}

Char *STR(ncat)(Char *restrict to, const Char *restrict from, size_t most) {
  Char *end = to + STR(len)(to);
  while (most-- && *from) *end++ = *from++;
  *end = 0;
  return to;
}

int STR(ncmp)(const Char *a, const Char *b, size_t most) {
  for (; most && *a && *a == *b; most--) a++, b++;
  return most ? ORDER(*a, *b) : 0;
}

Char *STR(chr)(const Char *text, Wanted wanted) {
  while (*text && *text != (Char)wanted) text++;
  return *text == (Char)wanted ? (Char *)text : 0;
}

Char *STR(rchr)(const Char *text, Wanted wanted) {
  const Char *last = 0;
  do
    if (*text == (Char)wanted) last = text;
  while (*text++);
  return (Char *)last;
}

size_t STR(spn)(const Char *text, const Char *set) {
  size_t length = 0;
  while (contains(set, text[length])) length++;
  return length;
}

size_t STR(cspn)(const Char *text, const Char *set) {
  size_t length = 0;
  while (text[length] && !contains(set, text[length])) length++;
  return length;
}

Char *STR(pbrk)(const Char *text, const Char *set) {
  text += STR(cspn)(text, set);
  return *text ? (Char *)text : 0;
}

Char *STR(str)(const Char *text, const Char *wanted) {
  for (size_t length = STR(len)(wanted); STR(ncmp)(text, wanted, length); text++)
    if (!*text) return 0;
  return (Char *)text;
}

Char *NEXT_TOKEN(Char *restrict text, const Char *restrict separators, Char **restrict rest) {
  if (!text && !(text = *rest)) return 0;
  text += STR(spn)(text, separators);
  Char *end = text + STR(cspn)(text, separators);
  *rest = *end ? end + 1 : end;
  if (end == text) return 0;
  *end = 0;
  return text;
}

Char *STR(dup)(const Char *text) {
  Char *copy = malloc((STR(len)(text) + 1) * sizeof *text);
  return copy ? STR(cpy)(copy, text) : 0;
}
