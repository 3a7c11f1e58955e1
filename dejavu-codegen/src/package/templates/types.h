// The headers of all monitors share this part.
#ifndef DEJAVU_TYPES_1
#define DEJAVU_TYPES_1

#define DEJAVU_ABI_VERSION 1

// Errors are negative. After any but DEJAVU_ERROR_PANIC, the monitor is as it was.
typedef int32_t dejavu_status;
enum {
    DEJAVU_OK = 0,
    DEJAVU_VIOLATED = 1,            // The event was judged, and a property is false.
    DEJAVU_ERROR_NULL = -1,         // A pointer is null.
    DEJAVU_ERROR_UTF8 = -2,         // Text is not UTF-8.
    DEJAVU_ERROR_VALUE = -3,        // A value has a wrong kind or an impossible length.
    DEJAVU_ERROR_ARITY = -4,        // The event takes another number of values.
    DEJAVU_ERROR_NOT_A_NUMBER = -5, // The spec orders a value that is no number.
    DEJAVU_ERROR_TIME = -6,         // The time is no number, or earlier than the last.
    DEJAVU_ERROR_SNAPSHOT = -7,     // The snapshot is damaged, or of another spec.
    DEJAVU_ERROR_PANIC = -8         // A bug in the monitor, which can now only be freed.
};

// A value or a time, made by one of the five functions below. Text is read only during the call.
// Values are compared as text: dejavu_integer(7) is the same as dejavu_string("7").
typedef struct dejavu_value {
    uint32_t kind;
    const char *text;
    uint64_t number;
} dejavu_value;

// UTF-8 that ends with a zero byte.
static inline dejavu_value dejavu_string(const char *text) {
    dejavu_value value = {0, text, 0};
    return value;
}

// `length` bytes of UTF-8. With a length of 0, `text` may be null.
static inline dejavu_value dejavu_text(const char *text, size_t length) {
    dejavu_value value = {1, text, length};
    return value;
}

static inline dejavu_value dejavu_integer(int64_t number) {
    dejavu_value value = {2, NULL, (uint64_t)number};
    return value;
}

static inline dejavu_value dejavu_unsigned(uint64_t number) {
    dejavu_value value = {3, NULL, number};
    return value;
}

static inline dejavu_value dejavu_boolean(bool truth) {
    return dejavu_string(truth ? "true" : "false");
}

// Bytes that the library owns. A zero byte follows them, so text can be used as a C string.
typedef struct dejavu_bytes {
    const char *data;
    size_t length;
} dejavu_bytes;

typedef struct dejavu_binding {
    dejavu_bytes variable;
    dejavu_bytes value; // Null `data` stands for any value that no event has shown.
} dejavu_binding;

typedef struct dejavu_violation {
    dejavu_bytes property;
    size_t index; // The property's position in the spec, from 0.
    const dejavu_binding *bindings;
    size_t binding_count;
} dejavu_violation;

#endif
