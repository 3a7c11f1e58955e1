// Watches a door controller's messages on standard input, and remembers them in a file between runs.

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doors.h"

enum { PASSED, VIOLATED, FAILED };

static int fail(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    return FAILED;
}

static void print_violations(const doors_monitor *monitor, int64_t seconds) {
    size_t count;
    const dejavu_violation *violations = doors_monitor_violations(monitor, &count);
    for (size_t i = 0; i < count; i++) {
        printf("%" PRId64 ": %s", seconds, violations[i].property.data);
        for (size_t j = 0; j < violations[i].binding_count; j++) {
            const dejavu_binding *binding = &violations[i].bindings[j];
            printf(" %s=%s", binding->variable.data, binding->value.data ? binding->value.data : "*");
        }
        printf("\n");
    }
}

// A message is a time and then `grant BADGE`, `revoke BADGE`, `swipe BADGE DOOR` or `open DOOR`.
static int handle(doors_monitor *monitor, const char *message) {
    int64_t seconds, badge;
    char door[256];
    dejavu_status status;
    if (sscanf(message, "%" SCNd64 " grant %" SCNd64, &seconds, &badge) == 2) {
        status = doors_monitor_on_grant(monitor, dejavu_integer(badge), dejavu_integer(seconds));
    } else if (sscanf(message, "%" SCNd64 " revoke %" SCNd64, &seconds, &badge) == 2) {
        status = doors_monitor_on_revoke(monitor, dejavu_integer(badge), dejavu_integer(seconds));
    } else if (sscanf(message, "%" SCNd64 " swipe %" SCNd64 " %255s", &seconds, &badge, door) == 3) {
        status = doors_monitor_on_swipe(
            monitor, dejavu_integer(badge), dejavu_string(door), dejavu_integer(seconds));
    } else if (sscanf(message, "%" SCNd64 " open %255s", &seconds, door) == 2) {
        status = doors_monitor_on_open(monitor, dejavu_string(door), dejavu_integer(seconds));
    } else {
        return fail(message, "not a message");
    }
    if (status < 0) return fail(message, doors_monitor_error(monitor));
    print_violations(monitor, seconds);
    return status == DEJAVU_OK ? PASSED : VIOLATED;
}

static int restore(doors_monitor *monitor, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return errno == ENOENT ? PASSED : fail(path, strerror(errno));
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = size < 0 ? NULL : malloc((size_t)size);
    rewind(file);
    size_t length = bytes ? fread(bytes, 1, (size_t)size, file) : 0;
    fclose(file);
    // A file that could not be read whole is refused as damaged.
    dejavu_status status = doors_monitor_restore(monitor, bytes, length);
    free(bytes);
    return status < 0 ? fail(path, doors_monitor_error(monitor)) : PASSED;
}

// Writes beside the old state and then renames, so that a crash leaves one of the two.
static int save(doors_monitor *monitor, const char *path) {
    dejavu_bytes snapshot;
    if (doors_monitor_snapshot(monitor, &snapshot) < 0) {
        return fail(path, doors_monitor_error(monitor));
    }
    char draft[FILENAME_MAX];
    if (snprintf(draft, sizeof draft, "%s.new", path) >= FILENAME_MAX) return fail(path, "too long");
    FILE *file = fopen(draft, "wb");
    if (!file) return fail(draft, strerror(errno));
    size_t written = fwrite(snapshot.data, 1, snapshot.length, file);
    if (fclose(file) != 0 || written < snapshot.length || rename(draft, path) != 0) {
        return fail(draft, strerror(errno));
    }
    return PASSED;
}

static int watch(doors_monitor *monitor, const char *state) {
    if (restore(monitor, state) == FAILED) return FAILED;
    int worst = PASSED;
    char message[256];
    while (fgets(message, sizeof message, stdin)) {
        message[strcspn(message, "\r\n")] = '\0';
        int outcome = handle(monitor, message);
        if (outcome > worst) worst = outcome;
    }
    return save(monitor, state) == FAILED ? FAILED : worst;
}

int main(int argc, char **argv) {
    if (argc != 2) return fail("usage", "door-controller STATE_FILE < MESSAGES");
    doors_monitor *monitor = doors_monitor_new();
    int outcome = watch(monitor, argv[1]);
    doors_monitor_free(monitor);
    return outcome;
}
