// Datagram queue pairs, with their completion queues and address handles. A send is complete once it is in the stream.
#include <linux/kfifo.h>

#include "hca.h"

#define MULTICAST_QP 0xffffff
#define FULL_MEMBER 0x8000
/// A send with this bit in its Q_Key uses the queue pair's own.
#define CONTROLLED_QKEY 0x80000000

struct domain {
    struct ib_pd ib;
};

struct address {
    struct ib_ah ib;
    struct rdma_ah_attr attr;
};

struct completions {
    struct ib_cq ib;
    bool is_armed;
    void* memory;
    DECLARE_KFIFO_PTR(entries, struct ib_wc);
};

struct buffer {
    u64 wr_id;
    void* bytes;
    u32 size;
};

struct group {
    struct list_head link;
    union ib_gid gid;
    u16 lid;
};

struct queue_pair {
    struct ib_qp ib;
    struct list_head link;
    enum ib_qp_state state;
    bool signals_all;
    u16 pkey_index;
    u32 qkey;
    struct list_head groups;
    DECLARE_KFIFO_PTR(buffers, struct buffer);
};

static struct address* address_of(struct ib_ah* ib) { return container_of(ib, struct address, ib); }
static struct completions* completions_of(struct ib_cq* ib) { return container_of(ib, struct completions, ib); }
static struct queue_pair* queue_pair_of(struct ib_qp* ib) { return container_of(ib, struct queue_pair, ib); }
static spinlock_t* lock_of(struct ib_device* ib) { return &hca_of(ib)->lock; }

// A protection domain holds nothing. The kernel's clients need no memory region, but ib_core offers them only devices
// that have these calls.
static int keep_domain(struct ib_pd* pd, struct ib_udata* udata) { return 0; }
static struct ib_mr* get_dma_mr(struct ib_pd* pd, int access) { return ERR_PTR(-EOPNOTSUPP); }
static struct ib_mr* reg_user_mr(struct ib_pd* pd, u64 start, u64 length, u64 at, int access, struct ib_udata* udata) {
    return ERR_PTR(-EOPNOTSUPP);
}
static int dereg_mr(struct ib_mr* mr, struct ib_udata* udata) { return -EOPNOTSUPP; }

static int create_ah(struct ib_ah* ib, struct rdma_ah_init_attr* init, struct ib_udata* udata) {
    address_of(ib)->attr = *init->ah_attr;
    address_of(ib)->attr.grh.sgid_attr = NULL;  // The reference is the caller's.
    return 0;
}

static int query_ah(struct ib_ah* ib, struct rdma_ah_attr* attr) {
    *attr = address_of(ib)->attr;
    return 0;
}

static int destroy_ah(struct ib_ah* ib, u32 flags) { return 0; }

static int create_cq(struct ib_cq* ib, const struct ib_cq_init_attr* attr, struct ib_udata* udata) {
    // IPoIB asks for more than kfifo_alloc can give.
    const size_t size = roundup_pow_of_two(max(attr->cqe, 2U)) * sizeof(struct ib_wc);
    struct completions* cq = completions_of(ib);
    cq->memory = kvmalloc(size, GFP_KERNEL);
    ib->cqe = attr->cqe;
    return cq->memory ? kfifo_init(&cq->entries, cq->memory, size) : -ENOMEM;
}

static int destroy_cq(struct ib_cq* ib, struct ib_udata* udata) {
    kvfree(completions_of(ib)->memory);
    return 0;
}

static int poll_cq(struct ib_cq* ib, int most, struct ib_wc* wc) {
    return kfifo_out_spinlocked(&completions_of(ib)->entries, wc, most, lock_of(ib->device));
}

static int req_notify_cq(struct ib_cq* ib, enum ib_cq_notify_flags wanted) {
    struct completions* cq = completions_of(ib);
    unsigned long flags;
    spin_lock_irqsave(lock_of(ib->device), flags);
    cq->is_armed = true;
    const bool has_missed = wanted & IB_CQ_REPORT_MISSED_EVENTS && !kfifo_is_empty(&cq->entries);
    spin_unlock_irqrestore(lock_of(ib->device), flags);
    return has_missed;
}

/// Called with the lock held. Handlers only schedule work, as they do in an interrupt.
static void add_completion(struct ib_cq* ib, const struct ib_wc* wc) {
    struct completions* cq = completions_of(ib);
    WARN_ONCE(!kfifo_put(&cq->entries, *wc), "a completion queue has overflowed");
    if (!cq->is_armed) return;
    cq->is_armed = false;
    ib->comp_handler(ib, ib->cq_context);
}

/// Soft interrupts that a completion has raised run at the unlock.
static void lock_for_completions(struct hca* hca) {
    local_bh_disable();
    spin_lock_irq(&hca->lock);
}

static void unlock_for_completions(struct hca* hca) {
    spin_unlock_irq(&hca->lock);
    local_bh_enable();
}

static int create_qp(struct ib_qp* ib, struct ib_qp_init_attr* init, struct ib_udata* udata) {
    struct hca* hca = hca_of(ib->device);
    struct queue_pair* qp = queue_pair_of(ib);
    const enum ib_qp_type type = init->qp_type;
    if ((type != IB_QPT_SMI && type != IB_QPT_GSI && type != IB_QPT_UD) || init->create_flags) return -EOPNOTSUPP;
    const int error = kfifo_alloc(&qp->buffers, init->cap.max_recv_wr, GFP_KERNEL);
    if (error) return error;
    qp->signals_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
    INIT_LIST_HEAD(&qp->groups);
    spin_lock_irq(&hca->lock);
    ib->qp_num = type == IB_QPT_UD ? ++hca->last_qp_number : type == IB_QPT_GSI;
    list_add_tail(&qp->link, &hca->queue_pairs);
    spin_unlock_irq(&hca->lock);
    return 0;
}

/// Called with the lock held. Nobody may poll a completion of a queue pair that has been reset or has gone.
static void drop_completions(struct ib_qp* qp) {
    struct ib_cq* queues[] = {qp->send_cq, qp->recv_cq};
    for (size_t i = 0; i < ARRAY_SIZE(queues); ++i) {
        struct completions* cq = completions_of(queues[i]);
        struct ib_wc wc;
        for (size_t left = kfifo_len(&cq->entries); left > 0 && kfifo_get(&cq->entries, &wc); --left)
            if (wc.qp != qp) kfifo_put(&cq->entries, wc);
    }
}

/// ib_core destroys no queue pair that is still in a group.
static int destroy_qp(struct ib_qp* ib, struct ib_udata* udata) {
    spin_lock_irq(lock_of(ib->device));
    list_del(&queue_pair_of(ib)->link);
    drop_completions(ib);
    spin_unlock_irq(lock_of(ib->device));
    kfifo_free(&queue_pair_of(ib)->buffers);
    return 0;
}

static void flush_buffers(struct queue_pair* qp) {
    struct buffer buffer;
    while (kfifo_get(&qp->buffers, &buffer))
        add_completion(qp->ib.recv_cq,
                       &(struct ib_wc){.wr_id = buffer.wr_id, .status = IB_WC_WR_FLUSH_ERR, .qp = &qp->ib});
}

static int modify_qp(struct ib_qp* ib, struct ib_qp_attr* attr, int mask, struct ib_udata* udata) {
    struct queue_pair* qp = queue_pair_of(ib);
    if (mask & IB_QP_PKEY_INDEX && attr->pkey_index >= WEFT_MOST_PKEYS) return -EINVAL;
    lock_for_completions(hca_of(ib->device));
    if (mask & IB_QP_PKEY_INDEX) qp->pkey_index = attr->pkey_index;
    if (mask & IB_QP_QKEY) qp->qkey = attr->qkey;
    if (mask & IB_QP_STATE) qp->state = attr->qp_state;
    if (qp->state == IB_QPS_ERR) flush_buffers(qp);
    if (qp->state == IB_QPS_RESET) {
        kfifo_reset(&qp->buffers);
        drop_completions(ib);
    }
    unlock_for_completions(hca_of(ib->device));
    return 0;
}

static struct group* find_group(struct queue_pair* qp, const void* gid, u16 lid) {
    struct group* group;
    list_for_each_entry(group, &qp->groups, link) {
        if (group->lid == lid && !memcmp(&group->gid, gid, sizeof(group->gid))) return group;
    }
    return NULL;
}

static int attach_mcast(struct ib_qp* ib, union ib_gid* gid, u16 lid) {
    struct group* group = kmalloc(sizeof(*group), GFP_KERNEL);
    if (!group) return -ENOMEM;
    *group = (struct group){.gid = *gid, .lid = lid};
    spin_lock_irq(lock_of(ib->device));
    list_add(&group->link, &queue_pair_of(ib)->groups);
    spin_unlock_irq(lock_of(ib->device));
    return 0;
}

static int detach_mcast(struct ib_qp* ib, union ib_gid* gid, u16 lid) {
    spin_lock_irq(lock_of(ib->device));
    struct group* group = find_group(queue_pair_of(ib), gid, lid);
    if (group) list_del(&group->link);
    spin_unlock_irq(lock_of(ib->device));
    if (!group) return -EINVAL;
    kfree(group);
    return 0;
}

static int post_recv(struct ib_qp* ib, const struct ib_recv_wr* wr, const struct ib_recv_wr** bad) {
    struct queue_pair* qp = queue_pair_of(ib);
    unsigned long flags;
    spin_lock_irqsave(lock_of(ib->device), flags);
    for (; wr && wr->num_sge == 1; wr = wr->next) {
        const struct buffer buffer = {wr->wr_id, (void*)(uintptr_t)wr->sg_list->addr, wr->sg_list->length};
        if (!kfifo_put(&qp->buffers, buffer)) break;
    }
    if (qp->state == IB_QPS_ERR) flush_buffers(qp);
    spin_unlock_irqrestore(lock_of(ib->device), flags);
    *bad = wr;
    return wr ? -EINVAL : 0;
}

static void address_datagram(struct weft_datagram* datagram, const struct queue_pair* qp, const struct ib_ud_wr* wr) {
    const struct rdma_ah_attr* to = &address_of(wr->ah)->attr;
    *datagram = (struct weft_datagram){
        .local_qp = qp->ib.qp_num,
        .remote_qp = wr->remote_qpn,
        .qkey = wr->remote_qkey & CONTROLLED_QKEY ? qp->qkey : wr->remote_qkey,
        .remote_lid = rdma_ah_get_dlid(to),
        .pkey_index = qp->ib.qp_type == IB_QPT_GSI ? wr->pkey_index : qp->pkey_index,
        .sl = to->sl,
        .path_bits = rdma_ah_get_path_bits(to),
        .has_grh = !!(to->ah_flags & IB_AH_GRH),
        .flow_label = to->grh.flow_label,
        .gid_index = to->grh.sgid_index,
        .hop_limit = to->grh.hop_limit,
        .traffic_class = to->grh.traffic_class,
    };
    memcpy(datagram->remote_gid, &to->grh.dgid, sizeof(datagram->remote_gid));
}

static int send_datagram(struct queue_pair* qp, const struct ib_send_wr* wr) {
    size_t size = sizeof(struct weft_datagram);
    for (int i = 0; i < wr->num_sge; ++i) size += wr->sg_list[i].length;
    if (qp->state != IB_QPS_RTS || wr->opcode != IB_WR_SEND || size > WEFT_LARGEST_BODY) return -EINVAL;
    struct weft_datagram* datagram = stream_reserve(WEFT_FRAME_DATAGRAM, size);
    if (!datagram) return -ENOMEM;
    address_datagram(datagram, qp, ud_wr(wr));
    void* end = datagram + 1;
    for (int i = 0; i < wr->num_sge; ++i) {
        memcpy(end, (void*)(uintptr_t)wr->sg_list[i].addr, wr->sg_list[i].length);
        end += wr->sg_list[i].length;
    }
    stream_send(hca_of(qp->ib.device)->stream, datagram);
    if (qp->signals_all || wr->send_flags & IB_SEND_SIGNALED)
        add_completion(qp->ib.send_cq, &(struct ib_wc){.wr_id = wr->wr_id, .opcode = IB_WC_SEND, .qp = &qp->ib});
    return 0;
}

static int post_send(struct ib_qp* ib, const struct ib_send_wr* wr, const struct ib_send_wr** bad) {
    unsigned long flags;
    int error = 0;
    spin_lock_irqsave(lock_of(ib->device), flags);
    for (; wr && !error; wr = wr->next) {
        *bad = wr;
        error = send_datagram(queue_pair_of(ib), wr);
    }
    spin_unlock_irqrestore(lock_of(ib->device), flags);
    return error;
}

/// The port has checked the P_Key against its whole table. A datagram queue pair has only one entry of it.
static bool accepts(struct queue_pair* qp, const struct weft_datagram* datagram) {
    if (qp->state != IB_QPS_RTR && qp->state != IB_QPS_RTS) return false;
    if (datagram->local_qp == MULTICAST_QP ? !find_group(qp, datagram->local_gid, datagram->local_lid)
                                           : datagram->local_qp != qp->ib.qp_num)
        return false;
    if (qp->ib.qp_type == IB_QPT_SMI) return true;
    if (datagram->qkey != qp->qkey) return false;
    const u16 own = hca_of(qp->ib.device)->port.pkeys[qp->pkey_index];
    return qp->ib.qp_type == IB_QPT_GSI ||
           ((own | FULL_MEMBER) == (datagram->pkey | FULL_MEMBER) && (own | datagram->pkey) & FULL_MEMBER);
}

static void write_grh(struct ib_grh* grh, const struct weft_datagram* datagram, size_t size) {
    enum { VERSION = 6, NEXT_IS_BTH = 0x1b, BTH_DETH_AND_ICRC = 24 };
    grh->version_tclass_flow = cpu_to_be32(VERSION << 28 | datagram->traffic_class << 20 | datagram->flow_label);
    grh->paylen = cpu_to_be16(ALIGN(size, 4) + BTH_DETH_AND_ICRC);
    grh->next_hdr = NEXT_IS_BTH;
    grh->hop_limit = datagram->hop_limit;
    memcpy(&grh->sgid, datagram->remote_gid, sizeof(grh->sgid));
    memcpy(&grh->dgid, datagram->local_gid, sizeof(grh->dgid));
}

/// Without a posted buffer, a datagram is lost.
static void deliver(struct queue_pair* qp, const struct weft_datagram* datagram, const void* payload, size_t size) {
    struct buffer buffer;
    if (!kfifo_get(&qp->buffers, &buffer)) return;
    struct ib_wc wc = {
        .wr_id = buffer.wr_id,
        .opcode = IB_WC_RECV,
        .byte_len = sizeof(struct ib_grh) + size,
        .qp = &qp->ib,
        .src_qp = datagram->remote_qp,
        .slid = datagram->remote_lid,
        .wc_flags = datagram->has_grh ? IB_WC_GRH : 0,
        .pkey_index = datagram->pkey_index,
        .sl = datagram->sl,
        .dlid_path_bits = datagram->path_bits,
        .port_num = 1,
    };
    if (wc.byte_len > buffer.size) {
        wc.status = IB_WC_LOC_LEN_ERR;
    } else {
        if (datagram->has_grh) write_grh(buffer.bytes, datagram, size);
        memcpy(buffer.bytes + sizeof(struct ib_grh), payload, size);
    }
    add_completion(qp->ib.recv_cq, &wc);
}

void hca_receive(struct hca* hca, const struct weft_datagram* datagram, const void* payload, size_t size) {
    struct queue_pair* qp;
    lock_for_completions(hca);
    list_for_each_entry(qp, &hca->queue_pairs, link) {
        if (accepts(qp, datagram)) deliver(qp, datagram, payload, size);
    }
    unlock_for_completions(hca);
}

const struct ib_device_ops hca_queue_ops = {
    .alloc_pd = keep_domain,
    .dealloc_pd = keep_domain,
    .get_dma_mr = get_dma_mr,
    .reg_user_mr = reg_user_mr,
    .dereg_mr = dereg_mr,
    .create_ah = create_ah,
    .create_user_ah = create_ah,
    .query_ah = query_ah,
    .destroy_ah = destroy_ah,
    .create_cq = create_cq,
    .destroy_cq = destroy_cq,
    .poll_cq = poll_cq,
    .req_notify_cq = req_notify_cq,
    .create_qp = create_qp,
    .modify_qp = modify_qp,
    .destroy_qp = destroy_qp,
    .attach_mcast = attach_mcast,
    .detach_mcast = detach_mcast,
    .post_recv = post_recv,
    .post_send = post_send,
    INIT_RDMA_OBJ_SIZE(ib_pd, domain, ib),
    INIT_RDMA_OBJ_SIZE(ib_ah, address, ib),
    INIT_RDMA_OBJ_SIZE(ib_cq, completions, ib),
    INIT_RDMA_OBJ_SIZE(ib_qp, queue_pair, ib),
};
