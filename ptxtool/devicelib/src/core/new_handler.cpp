// Apart from operator new, which then has no indirect call unless a program sets a handler.
namespace std {
using new_handler = void (*)();
static new_handler current;

new_handler get_new_handler() noexcept { return __atomic_load_n(&current, __ATOMIC_RELAXED); }
new_handler set_new_handler(new_handler handler) noexcept {
  return __atomic_exchange_n(&current, handler, __ATOMIC_RELAXED);
}
} // namespace std
