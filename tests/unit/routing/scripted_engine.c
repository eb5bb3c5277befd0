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
    const struct weft_vl_map map = {{told(options, "vl") ? 16 : told(options, "drop") ? 15 : 3}};
    result->set_vl_maps(result->host, classes, &map, told(options, "classes") ? 17 : 1);
    result->path_sls(result->host, told(options, "source") ? 99 : 1)[1] = told(options, "sl") ? 16 : 5;
}

static uint8_t port_to(const struct weft_fabric* fabric, uint32_t from, uint32_t to) {
    for (uint32_t n = 0; n < fabric->link_count; ++n)
        if (fabric->links[n].from == from && fabric->links[n].to == to) return fabric->links[n].port;
    return WEFT_NO_PORT;
}

/* Unless all traffic goes clockwise, the cable from the last switch to the first stays unused. */
static void route_ring(const struct weft_fabric* fabric, int clockwise, struct weft_routing* result) {
    for (uint32_t e = 0; e < fabric->endpoint_count; ++e) {
        const struct weft_endpoint* to = &fabric->endpoints[e];
        for (uint32_t n = 0; n < fabric->switch_count; ++n) {
            const uint32_t next = clockwise || n < to->attached_to ? (n + 1) % fabric->switch_count : n - 1;
            result->lfts[n][to->lid] = n == to->attached_to ? to->port : port_to(fabric, n, next);
        }
    }
}

static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    result->explain(result->host, "one\ntwo");
    if (told(options, "refuse")) return 1;
    set_lanes(options, result);
    route_ring(fabric, told(options, "clockwise"), result);
    /* LID 0 marks each row for next time. The memo counts the runs, and shows which earlier rows were given. */
    uint8_t memo[256] = {previous && previous->memo_size > 0 ? previous->memo[0] + 1 : 1};
    for (uint32_t n = 0; n < fabric->switch_count; ++n) {
        memo[n + 1] = previous && previous->lfts[n] ? previous->lfts[n][0] : WEFT_NO_PORT;
        result->lfts[n][0] = (uint8_t)n;
    }
    result->remember(result->host, memo, fabric->switch_count + 1);
    const uint16_t first_lid = fabric->endpoints[0].lid;
    if (told(options, "hole")) result->lfts[1][first_lid] = WEFT_NO_PORT;
    if (told(options, "astray")) result->lfts[0][first_lid] = fabric->endpoints[1].port;
    if (told(options, "loop")) result->lfts[1][first_lid] = port_to(fabric, 1, 2);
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
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no snprintf_s. */
    snprintf(cause, cause_size, "told to object");
    return 1;
}

WEFT_EXPORT const struct weft_engine* ENTRY(void) {
    static const struct weft_engine engine = {VERSION, sizeof engine, "scripted", route, check_options};
    return &engine;
}
