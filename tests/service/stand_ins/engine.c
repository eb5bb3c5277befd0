/* An engine that never routes. With the option `hang` it says so and does not return; otherwise it declines. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <weft/routing.h>

/* NOLINTBEGIN(misc-unused-parameters): the ABI dictates them, and C wants them named. */
static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    for (size_t i = 0; i < options->count; ++i) {
        if (strcmp(options->items[i].key, "hang") != 0) continue;
        puts("engine: hanging");
        fflush(stdout);
        for (;;) pause();
    }
    return 1;
}
/* NOLINTEND(misc-unused-parameters) */

const struct weft_engine* weft_engine_entry(void) {
    static const struct weft_engine engine = {WEFT_ABI_VERSION, sizeof engine, "useless", route, NULL};
    return &engine;
}
