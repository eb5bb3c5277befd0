/* An engine that does what the option `script` says. It is built three times: as it is, for another ABI version, and
 * with its entry point misnamed. */
#include <stdio.h>
#include <string.h>
#include <weft/routing.h>

#ifndef VERSION
#define VERSION WEFT_ABI_VERSION
#endif
#ifndef ENTRY
#define ENTRY weft_engine_entry
#endif

static int told(const struct weft_options* options, const char* script) {
    return options->count > 0 && strcmp(options->items[0].value, script) == 0;
}

static void set_lanes(const struct weft_options* options, struct weft_routing* result) {
    const uint8_t classes[256] = {told(options, "class")};
    const struct weft_vl_map map = {{told(options, "vl") ? 16 : 3}};
    result->set_vl_maps(result->host, classes, &map, told(options, "classes") ? 17 : 1);
    result->path_sls(result->host, told(options, "source") ? 99 : 1)[1] = told(options, "sl") ? 16 : 5;
}

static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    result->explain(result->host, "one\ntwo");
    if (told(options, "refuse")) return 1;
    set_lanes(options, result);
    /* LID 1 shows which earlier row each switch was given, and LID 2 marks the row for next time. */
    for (uint32_t n = 0; n < fabric->switch_count; ++n) {
        if (previous && previous->lfts[n]) result->lfts[n][1] = previous->lfts[n][2];
        result->lfts[n][2] = (uint8_t)n;
    }
    const uint8_t runs = previous && previous->memo_size == 1 ? previous->memo[0] + 1 : 1;
    result->remember(result->host, &runs, 1);
    if (told(options, "port")) result->lfts[1][3] = 77;
    if (told(options, "root")) result->add_root(result->host, 99);
    if (told(options, "parent")) result->multicast_parent[1] = 0;
    if (told(options, "cycle")) {
        result->multicast_parent[0] = 0;
        result->multicast_parent[fabric->links[0].to] = fabric->links[0].reverse;
    }
    return 0;
}

static int check_options(const struct weft_options* options, char* cause, size_t cause_size) {
    if (!told(options, "object")) return 0;
    snprintf(cause, cause_size, "told to object");
    return 1;
}

WEFT_EXPORT const struct weft_engine* ENTRY(void) {
    static const struct weft_engine engine = {VERSION, sizeof engine, "scripted", route, check_options};
    return &engine;
}
