// /dev/weft_hca: the frames to and from the simulator, as a stream of bytes.
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "hca.h"

/// Only a simulator that has gone takes this long.
#define COMMAND_TIMEOUT (60 * HZ)

struct outgoing {
    struct list_head link;
    size_t bytes_read;
    struct weft_frame frame;
    u8 body[];
};

struct stream {
    struct hca* hca;
    wait_queue_head_t changed;

    spinlock_t outbox_lock;
    struct list_head outbox;
    struct mutex reading;

    struct mutex writing;
    size_t bytes_written;
    struct {
        struct weft_frame frame;
        u8 body[WEFT_LARGEST_BODY];
    } __aligned(8) incoming;

    struct mutex commanding;
    bool is_broken;
    bool has_answer;
    size_t answer_size;
    u8 answer[WEFT_MAD_SIZE];
};

static struct miscdevice stream_device;

void* stream_reserve(enum weft_frame_kind kind, size_t size) {
    struct outgoing* outgoing = kzalloc(struct_size(outgoing, body, size), GFP_ATOMIC);
    if (!outgoing) return NULL;
    outgoing->frame = (struct weft_frame){kind, size};
    return outgoing->body;
}

void stream_send(struct stream* stream, void* body) {
    struct outgoing* outgoing = body - offsetof(struct outgoing, body);
    unsigned long flags;
    spin_lock_irqsave(&stream->outbox_lock, flags);
    list_add_tail(&outgoing->link, &stream->outbox);
    spin_unlock_irqrestore(&stream->outbox_lock, flags);
    wake_up_all(&stream->changed);
}

int stream_command(struct stream* stream, enum weft_frame_kind kind, void* body, size_t size) {
    void* copy = stream_reserve(kind, size);
    if (!copy) return -ENOMEM;
    memcpy(copy, body, size);

    mutex_lock(&stream->commanding);
    stream->has_answer = false;
    stream_send(stream, copy);
    if (!wait_event_timeout(stream->changed, smp_load_acquire(&stream->has_answer) || stream->is_broken,
                            COMMAND_TIMEOUT))
        stream->is_broken = true;
    const bool is_done = !stream->is_broken && stream->answer_size == size;
    if (is_done) memcpy(body, stream->answer, size);
    mutex_unlock(&stream->commanding);
    return is_done ? 0 : -EIO;
}

static int take_frame(struct stream* stream, u32 kind, const void* body, size_t size) {
    const size_t header = sizeof(struct weft_datagram);
    if (kind == WEFT_FRAME_PORT && size == sizeof(struct weft_port)) {
        hca_update_port(stream->hca, body);
    } else if (kind == WEFT_FRAME_DATAGRAM && size >= header) {
        hca_receive(stream->hca, body, body + header, size - header);
    } else if (kind == WEFT_FRAME_ANSWER && size <= sizeof(stream->answer)) {
        memcpy(stream->answer, body, size);
        stream->answer_size = size;
        smp_store_release(&stream->has_answer, true);
        wake_up_all(&stream->changed);
    } else {
        return -EPROTO;
    }
    return 0;
}

/// Takes bytes up to the end of the present header or body, and returns how many.
static ssize_t take_bytes(struct stream* stream, const char __user* bytes, size_t count) {
    const struct weft_frame* frame = &stream->incoming.frame;
    const size_t end = sizeof(*frame) + (stream->bytes_written < sizeof(*frame) ? 0 : frame->size);
    if (end > sizeof(*frame) + WEFT_LARGEST_BODY) return -EPROTO;
    count = min(count, end - stream->bytes_written);
    if (copy_from_user((u8*)&stream->incoming + stream->bytes_written, bytes, count)) return -EFAULT;
    stream->bytes_written += count;
    if (stream->bytes_written != sizeof(*frame) + frame->size) return count;
    stream->bytes_written = 0;
    return take_frame(stream, frame->kind, stream->incoming.body, frame->size) ?: count;
}

static ssize_t stream_write(struct file* file, const char __user* bytes, size_t count, loff_t* position) {
    struct stream* stream = file->private_data;
    ssize_t taken = 0;
    mutex_lock(&stream->writing);
    for (size_t done = 0; done < count && taken >= 0; done += taken)
        taken = take_bytes(stream, bytes + done, count - done);
    mutex_unlock(&stream->writing);
    return taken < 0 ? taken : count;
}

static struct outgoing* first_outgoing(struct stream* stream) {
    spin_lock_irq(&stream->outbox_lock);
    struct outgoing* first = list_first_entry_or_null(&stream->outbox, struct outgoing, link);
    spin_unlock_irq(&stream->outbox_lock);
    return first;
}

static void drop_outgoing(struct stream* stream, struct outgoing* outgoing) {
    spin_lock_irq(&stream->outbox_lock);
    list_del(&outgoing->link);
    spin_unlock_irq(&stream->outbox_lock);
    kfree(outgoing);
}

static ssize_t give_bytes(struct stream* stream, char __user* bytes, size_t room) {
    size_t done = 0;
    for (struct outgoing* next = first_outgoing(stream); next && done < room; next = first_outgoing(stream)) {
        const size_t left = sizeof(next->frame) + next->frame.size - next->bytes_read;
        const size_t count = min(left, room - done);
        if (copy_to_user(bytes + done, (u8*)next + offsetof(struct outgoing, frame) + next->bytes_read, count))
            return -EFAULT;
        done += count;
        next->bytes_read += count;
        if (count == left) drop_outgoing(stream, next);
    }
    return done;
}

static ssize_t stream_read(struct file* file, char __user* bytes, size_t room, loff_t* position) {
    struct stream* stream = file->private_data;
    if (mutex_lock_interruptible(&stream->reading)) return -ERESTARTSYS;
    const ssize_t result =
        wait_event_interruptible(stream->changed, first_outgoing(stream)) ?: give_bytes(stream, bytes, room);
    mutex_unlock(&stream->reading);
    return result;
}

static int stream_release(struct inode* inode, struct file* file) {
    struct stream* stream = file->private_data;
    stream->is_broken = true;
    wake_up_all(&stream->changed);
    if (stream->hca) hca_destroy(stream->hca);
    while (first_outgoing(stream)) drop_outgoing(stream, first_outgoing(stream));
    kfree(stream);
    return 0;
}

static int stream_begin(struct inode* inode, struct file* file) {
    struct stream* stream = kzalloc(sizeof(*stream), GFP_KERNEL);
    if (!stream) return -ENOMEM;
    file->private_data = stream;
    init_waitqueue_head(&stream->changed);
    spin_lock_init(&stream->outbox_lock);
    INIT_LIST_HEAD(&stream->outbox);
    mutex_init(&stream->reading);
    mutex_init(&stream->writing);
    mutex_init(&stream->commanding);

    stream->hca = hca_create(stream, stream_device.this_device);
    void* hello = stream->hca ? stream_reserve(WEFT_FRAME_HELLO, 0) : NULL;
    if (!hello) {
        stream_release(inode, file);
        return -ENOMEM;
    }
    stream_send(stream, hello);
    return stream_open(inode, file);
}

static const struct file_operations stream_operations = {
    .owner = THIS_MODULE,
    .open = stream_begin,
    .release = stream_release,
    .read = stream_read,
    .write = stream_write,
};

static struct miscdevice stream_device = {.minor = MISC_DYNAMIC_MINOR, .name = "weft_hca", .fops = &stream_operations};

module_misc_device(stream_device);
MODULE_DESCRIPTION("An InfiniBand adapter on a weft-sim fabric, for tests");
MODULE_LICENSE("Dual BSD/GPL");
