"""The name under which a symbol is listed in this package's tables.

A C symbol is listed as itself. A C++ one has many members and overloads, so it is listed under the
class or function of the standard library that it belongs to, such as `std::basic_string`.
"""

import re

# Qualifiers, or the prefix of a vtable, a type_info or a thunk; then std:: or std::__1::; then the
# length of a name, or the one operator that the library instantiates.
_IN_STD = re.compile(r"_Z(?:T[VISTC]|T[hv][n\d_]+)?(?:N[KRO]*)?St(?:3__1)?(?:(\d+)|plI)")
_GROUPS = {
    "operator_new": re.compile(r"_Z(?:n[wa]m|d[la]Pv)m?(?:St11align_val_t)?(?:RKSt9nothrow_t)?"),
    "type_info_kinds": re.compile(r"_Z(?:T[VIS])?N10__cxxabiv1\d+\w+_type_info\w+"),
    "type_info_of_builtins": re.compile(r"_ZT[IS](?:PK?)?(?:[a-z]|D[a-z]|DF16[_b])"),
}


def listed_name(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    if match := _IN_STD.match(symbol):
        return "std::" + (symbol[match.end() :][: int(match[1])] if match[1] else "operator+")
    return next((name for name, form in _GROUPS.items() if form.fullmatch(symbol)), symbol)
