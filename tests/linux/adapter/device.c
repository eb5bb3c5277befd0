// The device and its port: what the kernel may ask about them, and their events.
#include <linux/module.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>

#include "hca.h"

static int query_device(struct ib_device* ib, struct ib_device_attr* attr, struct ib_udata* udata) {
    const struct weft_port* port = &hca_of(ib)->port;
    *attr = (struct ib_device_attr){
        .sys_image_guid = cpu_to_be64(port->system_guid),
        .kernel_cap_flags = IBK_LOCAL_DMA_LKEY,
        .max_qp = 1024,
        .max_qp_wr = 8192,
        .max_send_sge = 2,
        .max_recv_sge = 1,
        .max_cq = 1024,
        .max_cqe = 65536,
        .max_pd = 1024,
        .max_ah = 65536,
        .max_mcast_grp = 1024,
        .max_pkeys = port->pkey_count,
    };
    return 0;
}

static int query_port(struct ib_device* ib, u32 number, struct ib_port_attr* attr) {
    struct hca* hca = hca_of(ib);
    const struct ib_port_info* info = (const void*)hca->port.port_info;
    unsigned long flags;
    spin_lock_irqsave(&hca->lock, flags);
    *attr = (struct ib_port_attr){
        .state = info->linkspeed_portstate & 0xf,
        .phys_state = info->portphysstate_linkdown >> 4,
        .lid = be16_to_cpu(info->lid),
        .lmc = info->mkeyprot_resv_lmc & 7,
        .sm_lid = be16_to_cpu(info->sm_lid),
        .sm_sl = info->neighbormtu_mastersmsl & 0xf,
        .subnet_timeout = info->clientrereg_resv_subnetto & 0x1f,
        .port_cap_flags = be32_to_cpu(info->cap_mask),
        .max_mtu = info->inittypereply_mtucap & 0xf,
        .active_mtu = info->neighbormtu_mastersmsl >> 4,
        .max_vl_num = info->vlcap_inittype >> 4,
        .max_msg_sz = WEFT_LARGEST_MTU,
        .active_width = info->link_width_active,
        .active_speed = hca->port.speed,
        .gid_tbl_len = hca->port.gid_count,
        .pkey_tbl_len = hca->port.pkey_count,
    };
    spin_unlock_irqrestore(&hca->lock, flags);
    return 0;
}

static int get_port_immutable(struct ib_device* ib, u32 number, struct ib_port_immutable* immutable) {
    immutable->pkey_tbl_len = hca_of(ib)->port.pkey_count;
    immutable->gid_tbl_len = hca_of(ib)->port.gid_count;
    immutable->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
    if (hca_of(ib)->port.is_virtual) {
        immutable->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
        immutable->core_cap_flags |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
    }
    immutable->max_mad_size = IB_MGMT_MAD_SIZE;
    return 0;
}

static int query_gid(struct ib_device* ib, u32 number, int index, union ib_gid* gid) {
    struct hca* hca = hca_of(ib);
    unsigned long flags;
    if (index < 0 || index >= WEFT_MOST_GIDS) return -EINVAL;
    spin_lock_irqsave(&hca->lock, flags);
    gid->global.subnet_prefix = ((const struct ib_port_info*)hca->port.port_info)->gid_prefix;
    gid->global.interface_id = cpu_to_be64(hca->port.guids[index]);
    spin_unlock_irqrestore(&hca->lock, flags);
    return 0;
}

static int query_pkey(struct ib_device* ib, u32 number, u16 index, u16* pkey) {
    if (index >= WEFT_MOST_PKEYS) return -EINVAL;
    *pkey = READ_ONCE(hca_of(ib)->port.pkeys[index]);
    return 0;
}

static int modify_port(struct ib_device* ib, u32 number, int mask, struct ib_port_modify* change) {
    struct weft_capabilities capabilities = {change->set_port_cap_mask, change->clr_port_cap_mask};
    if (mask) return -EOPNOTSUPP;
    return stream_command(hca_of(ib)->stream, WEFT_FRAME_CAPABILITIES, &capabilities, sizeof(capabilities));
}

/// The simulator's agent takes its SMPs off the wire, so those that come here are from this host's own programs.
static int process_mad(struct ib_device* ib, int flags, u32 number, const struct ib_wc* wc, const struct ib_grh* grh,
                       const struct ib_mad* in, struct ib_mad* out, size_t* out_size, u16* out_pkey_index) {
    const struct ib_mad_hdr* header = &in->mad_hdr;
    if (header->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE || header->attr_id == IB_SMP_ATTR_SM_INFO ||
        (header->method != IB_MGMT_METHOD_GET && header->method != IB_MGMT_METHOD_SET))
        return IB_MAD_RESULT_SUCCESS;
    *out = *in;
    if (stream_command(hca_of(ib)->stream, WEFT_FRAME_SMP, out, sizeof(*out))) return IB_MAD_RESULT_FAILURE;
    return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static const struct ib_device_ops device_ops = {
    .owner = THIS_MODULE,
    .driver_id = RDMA_DRIVER_UNKNOWN,
    .query_device = query_device,
    .query_port = query_port,
    .get_port_immutable = get_port_immutable,
    .query_gid = query_gid,
    .query_pkey = query_pkey,
    .modify_port = modify_port,
    .process_mad = process_mad,
};

static void raise_events(struct hca* hca, u32 events) {
    static const struct {
        enum weft_event bit;
        enum ib_event_type type;
    } kinds[] = {
        {WEFT_EVENT_DOWN, IB_EVENT_PORT_ERR},      {WEFT_EVENT_LID, IB_EVENT_LID_CHANGE},
        {WEFT_EVENT_GIDS, IB_EVENT_GID_CHANGE},    {WEFT_EVENT_PKEYS, IB_EVENT_PKEY_CHANGE},
        {WEFT_EVENT_ACTIVE, IB_EVENT_PORT_ACTIVE}, {WEFT_EVENT_REREGISTER, IB_EVENT_CLIENT_REREGISTER},
    };
    for (size_t i = 0; i < ARRAY_SIZE(kinds); ++i) {
        const struct ib_event event = {.device = &hca->ib, .element.port_num = 1, .event = kinds[i].type};
        if (events & kinds[i].bit) ib_dispatch_event(&event);
    }
}

static void register_device(struct work_struct* work) {
    struct hca* hca = container_of(work, struct hca, registration);
    // Without a DMA device, the addresses in work requests are the kernel's own.
    const int error = ib_register_device(&hca->ib, "weft%d", NULL);
    if (error) {
        pr_err("weft_hca: cannot register a device: error %d\n", error);
        return;
    }
    spin_lock_irq(&hca->lock);
    hca->is_registered = true;
    const u32 missed = hca->port.events;
    spin_unlock_irq(&hca->lock);
    raise_events(hca, missed);
}

void hca_update_port(struct hca* hca, const struct weft_port* port) {
    spin_lock_irq(&hca->lock);
    const bool is_registered = hca->is_registered;
    const u32 missed = is_registered ? 0 : hca->port.events;
    hca->port = *port;
    hca->port.events |= missed;
    spin_unlock_irq(&hca->lock);
    if (is_registered) raise_events(hca, port->events);
    if (hca->has_port) return;
    hca->has_port = true;
    hca->ib.node_guid = cpu_to_be64(port->node_guid);
    memcpy(hca->ib.node_desc, port->description, sizeof(port->description));
    queue_work(system_long_wq, &hca->registration);
}

struct hca* hca_create(struct stream* stream, struct device* parent) {
    struct hca* hca = ib_alloc_device(hca, ib);
    if (!hca) return NULL;
    hca->stream = stream;
    hca->last_qp_number = 1;
    spin_lock_init(&hca->lock);
    INIT_LIST_HEAD(&hca->queue_pairs);
    INIT_WORK(&hca->registration, register_device);
    hca->ib.node_type = RDMA_NODE_IB_CA;
    hca->ib.phys_port_cnt = 1;
    hca->ib.num_comp_vectors = 1;
    hca->ib.dev.parent = parent;
    ib_set_device_ops(&hca->ib, &device_ops);
    ib_set_device_ops(&hca->ib, &hca_queue_ops);
    return hca;
}

void hca_destroy(struct hca* hca) {
    cancel_work_sync(&hca->registration);
    if (hca->is_registered) ib_unregister_device(&hca->ib);
    ib_dealloc_device(&hca->ib);
}
