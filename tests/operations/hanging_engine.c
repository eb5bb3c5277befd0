/* An engine that does not return while `hangs` is set, and then refuses the fabric. It has the size of the first
 * release's `weft_engine`, and what follows that must not be read. */
#include <stdatomic.h>
#include <unistd.h>
#include <weft/routing.h>

static atomic_int hangs;

WEFT_EXPORT void set_hanging(int value) { hangs = value; }

static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    (void)fabric;
    (void)options;
    (void)previous;
    while (hangs) usleep(1000);
    result->explain(result->host, "it has woken up");
    return 1;
}

const struct weft_engine* weft_engine_entry(void) {
    static const struct weft_engine engine = {
        WEFT_ABI_VERSION, offsetof(struct weft_engine, is_reentrant), "hanging", route, NULL, 1};
    return &engine;
}
