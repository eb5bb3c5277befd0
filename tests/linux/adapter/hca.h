// An InfiniBand adapter for a test guest, whose one port is a host port of a weft-sim fabric. Never load it elsewhere.
//
// Each open of /dev/weft_hca is one adapter, and a program copies its bytes to and from the simulator. The simulator is
// the firmware and the wire: it holds the port's state, decides the events and carries the packets. This module only
// has the queues, for QP0, QP1 and unreliable datagrams.
#pragma once

#include <rdma/ib_verbs.h>

#include "adapter_frames.h"

struct hca {
    struct ib_device ib;
    /// Guards `port`, the lists, and every queue pair and completion queue.
    spinlock_t lock;
    struct weft_port port;
    struct list_head queue_pairs;
    u32 last_qp_number;

    /// Registration gives commands, so it cannot run in the write that has to bring their answers.
    struct work_struct registration;
    bool has_port;
    bool is_registered;
    struct stream* stream;
};

static inline struct hca* hca_of(struct ib_device* ib) { return container_of(ib, struct hca, ib); }

// device.c
struct hca* hca_create(struct stream* stream, struct device* parent);
void hca_destroy(struct hca* hca);
void hca_update_port(struct hca* hca, const struct weft_port* port);

// queues.c
extern const struct ib_device_ops hca_queue_ops;
void hca_receive(struct hca* hca, const struct weft_datagram* datagram, const void* payload, size_t size);

// stream.c
/// Room for a frame's body, to be filled and given to `stream_send`. Neither sleeps. Null if memory is short.
void* stream_reserve(enum weft_frame_kind kind, size_t size);
void stream_send(struct stream* stream, void* body);
/// Sleeps until the simulator has answered. The answer has the size of the body, and replaces it.
int stream_command(struct stream* stream, enum weft_frame_kind kind, void* body, size_t size);
