// What a simulated adapter and its driver in a virtual machine say to each other, over a byte stream.
// This is C, since the kernel module in tests/linux/adapter includes it. Numbers are in the machine's byte order.
#pragma once

#include <linux/types.h>

enum { WEFT_MAD_SIZE = 256, WEFT_LARGEST_MTU = 4096, WEFT_MOST_PKEYS = 128, WEFT_MOST_GIDS = 32 };

enum weft_frame_kind {
    /// From the driver, first and without a body.
    WEFT_FRAME_HELLO,
    /// From the adapter, at first and after each change: a weft_port.
    WEFT_FRAME_PORT,
    /// Either way: a weft_datagram and its payload.
    WEFT_FRAME_DATAGRAM,
    /// A command: an SMP for the port's own agent. The answer has the response, or is empty if there is none.
    WEFT_FRAME_SMP,
    /// A command: a weft_capabilities. The answer repeats it, or is empty for a refusal.
    WEFT_FRAME_CAPABILITIES,
    /// From the adapter, one for each command. The driver gives one command at a time.
    WEFT_FRAME_ANSWER,
};

struct weft_frame {
    __u32 kind;
    /// Of the body that follows.
    __u32 size;
};

enum weft_event {
    WEFT_EVENT_DOWN = 1,
    WEFT_EVENT_LID = 2,
    WEFT_EVENT_GIDS = 4,
    WEFT_EVENT_PKEYS = 8,
    WEFT_EVENT_ACTIVE = 16,
    WEFT_EVENT_REREGISTER = 32,
};

struct weft_port {
    /// The events that this change raises.
    __u32 events;
    /// As `enum ib_port_speed`.
    __u32 speed;
    __u32 pkey_count;
    __u32 gid_count;
    /// A virtual port has no QP0, and needs a GRH in every packet.
    __u64 is_virtual;
    __u64 node_guid;
    __u64 system_guid;
    __u8 description[64];
    /// In its wire format.
    __u8 port_info[64];
    __u16 pkeys[WEFT_MOST_PKEYS];
    __u64 guids[WEFT_MOST_GIDS];
};

struct weft_capabilities {
    __u32 set;
    __u32 clear;
};

struct weft_datagram {
    __u32 local_qp;
    __u32 remote_qp;
    __u32 qkey;
    __u32 flow_label;
    __u16 remote_lid;
    /// The LID that a received packet was sent to.
    __u16 local_lid;
    __u16 pkey_index;
    /// The key that a received packet carried.
    __u16 pkey;
    __u8 sl;
    __u8 path_bits;
    __u8 has_grh;
    __u8 gid_index;
    __u8 hop_limit;
    __u8 traffic_class;
    __u8 remote_gid[16];
    /// The GID that a received packet was sent to.
    __u8 local_gid[16];
};

enum { WEFT_LARGEST_BODY = sizeof(struct weft_datagram) + WEFT_LARGEST_MTU };
