/* An engine for a tree of two levels, whose static routes all cross the first spine. It gives the groups that the
 * option `script` names: by default, the first two uplinks of each leaf. */
#include <stddef.h>
#include <string.h>
#include <weft/routing.h>

static int told(const struct weft_options* options, const char* script) {
    return options->count > 0 && strcmp(options->items[0].value, script) == 0;
}

static int is_leaf(const struct weft_fabric* fabric, uint32_t id) { return fabric->switches[id].endpoint_count > 1; }

/* The direct link if there is one, and else the first. */
static uint8_t port_towards(const struct weft_fabric* fabric, uint32_t from, uint32_t to) {
    const struct weft_link* links = fabric->links + fabric->switches[from].first_link;
    for (uint32_t n = 0; n < fabric->switches[from].link_count; ++n)
        if (links[n].to == to) return links[n].port;
    return links[0].port;
}

static void set_bad_group(const struct weft_fabric* fabric, const struct weft_options* options,
                          struct weft_routing* result) {
    const uint8_t ports[] = {1, fabric->endpoints[1].port};
    if (told(options, "switch")) result->set_group(result->host, 0, 99, ports, 1);
    if (told(options, "own")) result->set_group(result->host, 0, 0, ports, 1);
    if (told(options, "host")) result->set_group(result->host, 0, 1, ports, 2);
    if (told(options, "null")) result->set_group(result->host, 0, 1, NULL, 1);
    if (told(options, "count")) result->set_group(result->host, 0, 1, ports, 1000);
}

static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    (void)previous;
    for (uint32_t e = 0; e < fabric->endpoint_count; ++e) {
        const struct weft_endpoint* to = &fabric->endpoints[e];
        for (uint32_t n = 0; n < fabric->switch_count; ++n)
            result->lfts[n][to->lid] = n == to->attached_to ? to->port : port_towards(fabric, n, to->attached_to);
    }
    result->leave_to_host(result->host, WEFT_LEAVE_PORTS | WEFT_LEAVE_CABLES | WEFT_LEAVE_BALANCE);
    if (result->size < offsetof(struct weft_routing, set_group) + sizeof result->set_group) return 1;
    const uint8_t ports[] = {1, 2};
    for (uint32_t at = 0; at < fabric->switch_count; ++at)
        for (uint32_t to = 0; to < fabric->switch_count; ++to)
            if (at != to && (is_leaf(fabric, at) || told(options, "loops")))
                result->set_group(result->host, at, to, ports, 2);
    set_bad_group(fabric, options, result);
    return 0;
}

WEFT_EXPORT const struct weft_engine* weft_engine_entry(void) {
    static const struct weft_engine engine = {WEFT_ABI_VERSION, sizeof engine, "grouping", route};
    return &engine;
}
