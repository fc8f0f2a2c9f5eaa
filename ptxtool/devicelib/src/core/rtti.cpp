// Run-time types, laid out as in the Itanium C++ ABI. Every polymorphic class refers to these
// vtables, so they hold nothing but empty destructors: dynamic_cast goes by their addresses.

namespace std {
struct type_info {
  virtual ~type_info();
  static void operator delete(void *) {}
  const char *name;
};
type_info::~type_info() {}
} // namespace std

namespace __cxxabiv1 {

// Defining the first of these makes the compiler emit the type_info of int, char * and the like.
#define KIND(Name, Base, ...) \
  struct Name : Base {        \
    ~Name() override;         \
    __VA_ARGS__               \
  };                          \
  Name::~Name() {}
KIND(__fundamental_type_info, std::type_info)
KIND(__array_type_info, std::type_info)
KIND(__function_type_info, std::type_info)
KIND(__enum_type_info, std::type_info)
KIND(__pbase_type_info, std::type_info)
KIND(__pointer_type_info, __pbase_type_info)
KIND(__pointer_to_member_type_info, __pbase_type_info)
KIND(__class_type_info, std::type_info)

using Class = const __class_type_info *;

struct BaseClass {
  enum { VIRTUAL = 1, PUBLIC = 2, OFFSET_SHIFT = 8 };
  Class type;
  long offset_and_flags;
};

KIND(__si_class_type_info, __class_type_info, Class base;)
KIND(__vmi_class_type_info, __class_type_info, unsigned flags, base_count; BaseClass bases[];)

namespace {

const char *vtable_of(const void *object) { return *static_cast<const char *const *>(object); }

template <class T> T vtable_entry(const void *object, long offset) {
  return *reinterpret_cast<const T *>(vtable_of(object) + offset);
}

// The subobjects of one type that a search has met. A virtual base is met once for each path.
struct Found {
  const char *address = nullptr;
  bool is_ambiguous = false, is_public = false;

  void add(const char *object, bool by_public_path) {
    is_ambiguous |= address && address != object;
    is_public |= by_public_path;
    address = object;
  }
  const char *usable() const { return is_public && !is_ambiguous ? address : nullptr; }
};

struct Path {
  bool is_public;        // from the complete object
  const char *target;    // the subobject of the target type that the path went through
  bool is_public_within; // from that subobject
};

struct Search {
  const void *source;
  Class source_type, target_type;
  Found sources = {}, targets = {}, targets_around_source = {};

  void visit(Class type, const char *object, Path path) {
    for (;; type = static_cast<const __si_class_type_info *>(type)->base) {
      if (type->name == target_type->name) {
        targets.add(object, path.is_public);
        path = {path.is_public, object, true};
      }
      if (type->name == source_type->name && object == source) {
        sources.add(object, path.is_public);
        if (path.target) targets_around_source.add(path.target, path.is_public_within);
      }
      if (typeid(*type).name != typeid(__si_class_type_info).name) break;
    }
    if (typeid(*type).name != typeid(__vmi_class_type_info).name) return;
    auto many = static_cast<const __vmi_class_type_info *>(type);
    for (unsigned i = 0; i < many->base_count; i++) {
      long flags = many->bases[i].offset_and_flags, offset = flags >> BaseClass::OFFSET_SHIFT;
      if (flags & BaseClass::VIRTUAL) offset = vtable_entry<long>(object, offset);
      bool is_public = flags & BaseClass::PUBLIC;
      visit(many->bases[i].type, object + offset,
            {path.is_public && is_public, path.target, path.is_public_within && is_public});
    }
  }
};

} // namespace

extern "C" const void *__dynamic_cast(const void *source, Class source_type, Class target_type,
                                      long) {
  enum { OFFSET_TO_TOP = -16, COMPLETE_TYPE = -8 };
  const char *complete =
      static_cast<const char *>(source) + vtable_entry<long>(source, OFFSET_TO_TOP);
  Search search{source, source_type, target_type};
  search.visit(vtable_entry<Class>(source, COMPLETE_TYPE), complete, {true, nullptr, false});
  if (const char *downwards = search.targets_around_source.usable()) return downwards;
  return search.sources.usable() ? search.targets.usable() : nullptr;
}

} // namespace __cxxabiv1
