/* <wctype.h>. */
#include <wctype.h>

#include "musl.h"

#define __iswalnum_l iswalnum_l
#define __iswalpha_l iswalpha_l
#define __iswblank_l iswblank_l
#define __iswcntrl_l iswcntrl_l
#define __iswdigit_l iswdigit_l
#define __iswgraph_l iswgraph_l
#define __iswlower_l iswlower_l
#define __iswprint_l iswprint_l
#define __iswpunct_l iswpunct_l
#define __iswspace_l iswspace_l
#define __iswupper_l iswupper_l
#define __iswxdigit_l iswxdigit_l
#define __iswctype_l iswctype_l
#define __towctrans_l towctrans_l
#define __towlower_l towlower_l
#define __towupper_l towupper_l
#define __wctrans_l wctrans_l
#define __wctype_l wctype_l

#include "ctype/iswalnum.c"
#include "ctype/iswblank.c"
#include "ctype/iswcntrl.c"
#include "ctype/iswdigit.c"
#include "ctype/iswgraph.c"
#include "ctype/iswlower.c"
#include "ctype/iswprint.c"
#include "ctype/iswspace.c"
#include "ctype/iswupper.c"
#include "ctype/iswxdigit.c"
#include "ctype/iswctype.c"
#include "ctype/towctrans.c"
#include "ctype/wcswidth.c"
#include "ctype/wctrans.c"

/* Each of these calls its table `table`. */
#define table iswalpha_table
#include "ctype/iswalpha.c"
#undef table
#define table iswpunct_table
#include "ctype/iswpunct.c"
#undef table
#include "ctype/wcwidth.c"
