/* The interface between Weft and a routing engine. An engine is a shared object that exports weft_engine_entry.
 *
 * Within one ABI version, structures that start with `size` only grow at their end, and the others never change.
 * Nothing that the host passes in outlives the call. Calls come from any thread, one at a time unless the engine
 * says that it is reentrant. */
#ifndef WEFT_ROUTING_H
#define WEFT_ROUTING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_ABI_VERSION 1u
#define WEFT_EXPORT __attribute__((visibility("default")))

#define WEFT_NONE 0xffffffffu /* no switch or link */
#define WEFT_NO_PORT 255u     /* a table entry that drops the packet */
#define WEFT_PORT_CLASSES 16u
#define WEFT_SLS 16u

/* Switches are in order of GUID, so the same fabric always looks the same. They form one connected graph. */
struct weft_switch {
    uint64_t guid;
    const char* name; /* printable ASCII */
    uint32_t first_link, link_count;
    uint32_t first_endpoint, endpoint_count;
    uint32_t port_count;
};

/* One direction of a cable between two different switches. Links are in order of `from`, then `port`. */
struct weft_link {
    uint32_t from, to; /* switches */
    uint32_t reverse;  /* the link that runs the other way */
    uint32_t mbps;
    uint8_t port;      /* on `from` */
    uint8_t peer_port; /* on `to` */
    uint8_t vls;       /* usable data VLs */
};

/* Hosts and routers carry jobs. Switches and their aggregation nodes carry management traffic only. */
enum weft_endpoint_kind { WEFT_HOST, WEFT_ROUTER, WEFT_SWITCH, WEFT_AGGREGATION_NODE };

/* A port that has LIDs. Endpoints are in order of switch, then port; a switch's own is on port 0. */
struct weft_endpoint {
    uint64_t guid; /* of the port */
    uint64_t node_guid;
    const char* name;
    uint32_t attached_to; /* a switch */
    uint32_t mbps;
    uint16_t lid, lid_count;
    uint8_t port; /* on that switch */
    uint8_t kind;
};

struct weft_fabric {
    size_t size;
    const struct weft_switch* switches;
    const struct weft_link* links;
    const struct weft_endpoint* endpoints;
    uint32_t switch_count, link_count, endpoint_count;
    uint32_t lid_limit; /* one more than the highest LID: the length of every row */
};

/* A setting, under its name in the configuration. The host has read the files, so engines do no I/O. */
struct weft_option {
    const char* key;
    const char* value;
    const char* file_text; /* the file that `value` names, or NULL */
    const uint64_t* guids; /* the same, parsed, if it is a list of GUIDs */
    size_t guid_count;
};

struct weft_options {
    size_t size;
    const struct weft_option* items;
    size_t count;
};

/* What this engine last produced, by today's switch numbers. A row is NULL where there was none. */
struct weft_previous {
    size_t size;
    const uint8_t* const* lfts;
    const uint8_t* const* path_sls;
    uint32_t lid_limit;
    const uint8_t* memo;
    size_t memo_size;
};

/* The VL for each SL. A VL that a link lacks is wrapped to one that it has; 15 drops the packet. */
struct weft_vl_map {
    uint8_t vl[WEFT_SLS];
};

/* Changes to the fabric that the host may follow by itself, moving as few routes as it can. */
#define WEFT_LEAVE_PORTS 1u   /* endpoints go and return */
#define WEFT_LEAVE_CABLES 2u  /* cables and switches go and return */
#define WEFT_LEAVE_BALANCE 4u /* new endpoints, cables and switches are routed by load, and overloads are relieved */
/* A port's routes follow from where it is plugged in, so the engine is asked for those of a new one. */
#define WEFT_ROUTES_BY_POSITION 8u

/* Where the engine puts its result. Only `lfts` must be filled in. Each function takes `host` first. */
struct weft_routing {
    size_t size;
    void* host;
    /* lfts[switch][lid] is the output port. Every entry starts as WEFT_NO_PORT. */
    uint8_t* const* lfts;
    /* Per switch, the link towards the root of the tree that multicast should follow. Starts as WEFT_NONE. */
    uint32_t* multicast_parent;
    /* A row by destination LID, at first zeros: the SL of paths that start at this switch or its endpoints. */
    uint8_t* (*path_sls)(void* host, uint32_t source_switch);
    /* Own SL2VL maps. port_classes has, per link, the class of its port on `from`; all other ports are of class 0.
     * A packet that enters by class i and leaves by class o follows maps[i * class_count + o]. Hosts send by maps[0].
     */
    void (*set_vl_maps)(void* host, const uint8_t* port_classes, const struct weft_vl_map* maps, uint32_t class_count);
    /* Reported to the operator. */
    void (*add_root)(void* host, uint32_t root_switch);
    /* One line: what was recognised or, on failure, the reason. */
    void (*explain)(void* host, const char* text);
    /* Bytes that come back as `memo`, possibly in a later release, and possibly damaged. */
    void (*remember)(void* host, const uint8_t* memo, size_t size);
    /* Where a switch stands, for the dump files: on a grid its coordinates, as "0,2,1"; on a tree its rank, as "7". */
    void (*place_switch)(void* host, uint32_t placed_switch, const char* place);
    /* WEFT_LEAVE_ bits for this result; the last call counts. Earlier hosts lack it, so check `size` first. */
    void (*leave_to_host)(void* host, uint32_t changes);
    /* For adaptive routing: the ports that a switch may choose among for the hosts and routers of another. Each must
     * lead to a switch. The last call for a pair counts, and after any call the host makes no groups of its own. It
     * leaves out the ports that it cannot prove. Earlier hosts lack it, so check `size` first. */
    void (*set_group)(void* host, uint32_t at_switch, uint32_t to_switch, const uint8_t* ports, uint32_t port_count);
};

struct weft_engine {
    uint32_t abi_version; /* WEFT_ABI_VERSION */
    size_t size;
    const char* name;
    /* Returns 0 if it has routed the fabric. `previous` may be NULL. */
    int (*route)(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result);
    /* May be NULL. Called when settings are loaded. Returns 0, or writes the cause and returns something else. */
    int (*check_options)(const struct weft_options* options, char* cause, size_t cause_size);
    /* Not 0 if calls may run at the same time. A repair then need not wait for a routing that has been given up. */
    int is_reentrant;
};

WEFT_EXPORT const struct weft_engine* weft_engine_entry(void);

#ifdef __cplusplus
}
#endif

#endif
