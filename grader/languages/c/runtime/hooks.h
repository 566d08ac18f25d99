/* What a rewritten source file and its driver call. It includes nothing, so that it adds no name but its own. */

enum { GRADE_OTHER, GRADE_SIGNED, GRADE_UNSIGNED, GRADE_REAL, GRADE_BOOL, GRADE_CHAR, GRADE_TEXT, GRADE_POINTER };
enum { GRADE_READS = 1, GRADE_WRITES = 2 };

struct grade_function { const char *name; int start, parameters, slots, running; };

/* A type is its kind, and above four bits its size. The compiler works it out, so typedefs and macros need no care. */
#define GRADE_IS_ARRAY(x) (!__builtin_types_compatible_p(__typeof__(x), __typeof__(((void) 0, (x)))))
#define GRADE_IS_POINTER(x) (__builtin_classify_type(x) == 5)
#define GRADE_KIND(x) _Generic((x), char: GRADE_CHAR, _Bool: GRADE_BOOL, char *: GRADE_TEXT, const char *: GRADE_TEXT, \
    unsigned char: GRADE_UNSIGNED, unsigned short: GRADE_UNSIGNED, unsigned: GRADE_UNSIGNED, \
    unsigned long: GRADE_UNSIGNED, unsigned long long: GRADE_UNSIGNED, \
    default: GRADE_IS_POINTER(x) ? GRADE_POINTER : __builtin_classify_type(x) == 8 ? GRADE_REAL \
        : __builtin_classify_type(x) < 5 ? GRADE_SIGNED : GRADE_OTHER)
#define GRADE_TYPE(x) ((GRADE_IS_ARRAY(x) ? GRADE_OTHER : GRADE_KIND(x)) | sizeof(x) << 4)

/* Calls and loops. */
int grade_enter(struct grade_function *);
int grade_is_skipped(void *result, long type);
void grade_return(int line, const void *value, long type);
void grade_fall_off(int line, int is_needed);
void grade_leave(int *frame);
void grade_begin(int loop, int line);
int grade_turn(int loop, int line, int goes_on);
void grade_jump(void);
#define GRADE_ENTER(...) static struct grade_function grade_self = {__VA_ARGS__}; \
    int grade_frame __attribute__((cleanup(grade_leave))) = grade_enter(&grade_self)

/* Statements and variables. */
void grade_line(int line, int variables, int loop_end);
void grade_on(int line);
void grade_declare(int slot, const char *name, const void *at, long type, long bytes, long row_bytes, int is_unset);
void grade_use(void *at, long type, const char *name, int line);
void grade_bound(long index, long length, const char *name, int line);
void grade_access(const void *at, long type, const void *base, long row, long column, int mode, const char *, int line);
void grade_not_an_address(const char *name, int line);
void grade_scanned(int got, int wanted, int line);

#ifdef GRADE_LIGHT /* for the search for a fix, which needs only the counts, and compiles many programs */
#define GRADE_LINE(...) ((void) 0)
#define GRADE_DECLARE(slot, x, item, row_bytes, is_unset) ((is_unset) ? __builtin_memset((void *) &x, 0, sizeof x) : 0)
#define GRADE_USE(x, line) x
#define GRADE_BOUND(...)
#define GRADE_ACCESS(...)
#else
#define GRADE_LINE grade_line
#define GRADE_DECLARE(slot, x, item, row_bytes, is_unset) \
    grade_declare(slot, #x, (const void *) &x, GRADE_TYPE(item), sizeof x, row_bytes, is_unset)
#define GRADE_USE(x, line) (*(grade_use((void *) &x, GRADE_TYPE(x), #x, line), &x))
#define GRADE_BOUND(array, index, name, line) \
    if (GRADE_IS_ARRAY(array)) grade_bound(index, sizeof array / sizeof array[0], name, line)
#define GRADE_ACCESS(...) grade_access((const void *) grade_at, GRADE_TYPE(*grade_at), __VA_ARGS__)
#endif
#define GRADE_TARGET(x, line) (GRADE_IS_POINTER(x) ? (void) 0 : grade_not_an_address(#x, line))

/* For the driver of a call. */
enum { GRADE_ROW_POINTERS = -1, GRADE_NO_GAPS = 0 };
long double grade_number(void);
void *grade_given(const char *name, void *place, long type, int rank, long row_items, int is_watched);
void *grade_room(long bytes);
void grade_set_up(int (*)(int, char **), const char *function);
void grade_result(const void *at, long type, long count);
