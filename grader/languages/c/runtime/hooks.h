/* What a rewritten source file and its driver call. It includes nothing, and its names are reserved ones, since students
 * do write `grade_count`. */

enum { _GRADE_OTHER, _GRADE_SIGNED, _GRADE_UNSIGNED, _GRADE_REAL, _GRADE_BOOL, _GRADE_CHAR, _GRADE_TEXT, _GRADE_POINTER };
enum { _GRADE_READS = 1, _GRADE_WRITES = 2 };

struct _grade_function { const char *name; int start, parameters, slots, running; };

/* A type is its kind, and above four bits its size. The compiler works it out, so typedefs and macros need no care. */
#define _GRADE_IS_ARRAY(x) (!__builtin_types_compatible_p(__typeof__(x), __typeof__(((void) 0, (x)))))
#define _GRADE_IS_POINTER(x) (__builtin_classify_type(x) == 5)
#define _GRADE_KIND(x) _Generic((x), char: _GRADE_CHAR, _Bool: _GRADE_BOOL, char *: _GRADE_TEXT, const char *: _GRADE_TEXT, \
    unsigned char: _GRADE_UNSIGNED, unsigned short: _GRADE_UNSIGNED, unsigned: _GRADE_UNSIGNED, \
    unsigned long: _GRADE_UNSIGNED, unsigned long long: _GRADE_UNSIGNED, \
    default: _GRADE_IS_POINTER(x) ? _GRADE_POINTER : __builtin_classify_type(x) == 8 ? _GRADE_REAL \
        : __builtin_classify_type(x) < 5 ? _GRADE_SIGNED : _GRADE_OTHER)
#define _GRADE_TYPE(x) ((_GRADE_IS_ARRAY(x) ? _GRADE_OTHER : _GRADE_KIND(x)) | sizeof(x) << 4)

/* Calls and loops. */
int _grade_enter(struct _grade_function *);
int _grade_is_skipped(void *result, long type);
void _grade_return(int line, const void *value, long type);
void _grade_fall_off(int line, int is_needed);
void _grade_leave(int *frame);
void _grade_begin(int loop, int line);
int _grade_turn(int loop, int line, int goes_on);
void _grade_jump(void);
#define _GRADE_ENTER(...) static struct _grade_function _grade_self = {__VA_ARGS__}; \
    int _grade_frame __attribute__((cleanup(_grade_leave))) = _grade_enter(&_grade_self)

/* Statements and variables. */
void _grade_line(int line, int variables, int loop_end);
void _grade_on(int line);
void _grade_declare(int slot, const char *name, const void *at, long type, long bytes, long row_bytes, int is_unset);
void _grade_use(void *at, long type, const char *name, int line);
void _grade_bound(long index, long length, const char *name, int line);
void _grade_access(const void *at, long type, const void *base, long row, long column, int mode, const char *, int line);
void _grade_not_an_address(const char *name, int line);
void _grade_scanned(int got, int wanted, int line);

#ifdef _GRADE_LIGHT /* for the search for a fix, which needs only the counts, and compiles many programs */
#define _GRADE_LINE(...) ((void) 0)
#define _GRADE_DECLARE(slot, x, item, row_bytes, is_unset) ((is_unset) ? __builtin_memset((void *) &x, 0, sizeof x) : 0)
#define _GRADE_USE(x, line) x
#define _GRADE_BOUND(...)
#define _GRADE_ACCESS(...)
#else
#define _GRADE_LINE _grade_line
#define _GRADE_DECLARE(slot, x, item, row_bytes, is_unset) \
    _grade_declare(slot, #x, (const void *) &x, _GRADE_TYPE(item), sizeof x, row_bytes, is_unset)
#define _GRADE_USE(x, line) (*(_grade_use((void *) &x, _GRADE_TYPE(x), #x, line), &x))
#define _GRADE_BOUND(array, index, name, line) \
    if (_GRADE_IS_ARRAY(array)) _grade_bound(index, sizeof array / sizeof array[0], name, line)
#define _GRADE_ACCESS(...) _grade_access((const void *) _grade_at, _GRADE_TYPE(*_grade_at), __VA_ARGS__)
#endif
#define _GRADE_TARGET(x, line) (_GRADE_IS_POINTER(x) ? (void) 0 : _grade_not_an_address(#x, line))

/* For the driver of a call. */
enum { _GRADE_ROW_POINTERS = -1, _GRADE_NO_GAPS = 0 };
long double _grade_number(void);
void *_grade_given(const char *name, void *place, long type, int rank, long row_items, int is_watched);
void *_grade_room(long bytes);
void _grade_set_up(int (*)(int, char **), const char *function);
void _grade_result(const void *at, long type, long count);
