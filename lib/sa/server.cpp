#include "sa/server.hpp"

namespace weft::sa {
namespace {

/// How often the kernel resends a segment of a table.
constexpr unsigned kSegmentRetries = 3;

using Handler = Answer (*)(const Query&);

Handler handler_for(const Mad& request) {
    if (request.method() != Method::get && request.method() != Method::get_table) return nullptr;
    switch (SaAttribute{request.attribute_id()}) {
        case SaAttribute::class_port_info: return class_port_info;
        case SaAttribute::node_record: return node_records;
        case SaAttribute::port_info_record: return port_info_records;
        case SaAttribute::path_record: return path_records;
    }
    return nullptr;
}

Bytes reply_to(const Mad& request, Lid requester, const View& view) {
    if (!request.has_known_version()) return error_reply(request, status::kBadVersion);
    const Handler handler = handler_for(request);
    if (!handler) return error_reply(request, status::kUnsupported);
    // A requester that the snapshot lacks is newer than it, and so may be what it asks about.
    if (!view.snapshot || !view.snapshot->by_lid(requester)) return error_reply(request, status::kBusy);
    const std::uint64_t key = request.wide(IB_SA_MKEY_F);
    const Query query{*view.snapshot,
                      *view.settings,
                      ByteView(request.bytes).subspan(kSaHeaderSize),
                      request.wide(IB_SA_COMPMASK_F),
                      request.modifier(),
                      request.method() == Method::get_table,
                      key != 0 && key == view.settings->sa_key};
    return handler(query).into_reply(request);
}

}  // namespace

void Server::serve(View view) {
    const std::scoped_lock lock(mutex_);
    std::swap(view_, view);
}

void Server::stop() { serve({}); }

void Server::receive(const Message& message) {
    if (message.timed_out) return;
    const Mad request = Mad::from(message.mad);
    if (message.mad.size() < kSaHeaderSize || request.mad_class() != MadClass::administration) {
        ++malformed_;
        return;
    }
    const View view = [this] {
        const std::scoped_lock lock(mutex_);
        return view_;
    }();
    if (!view.settings || request.is_response()) return;
    ++requests_;
    const std::uint64_t key = request.wide(IB_SA_MKEY_F);
    if (key != 0 && key != view.settings->sa_key) return;
    const Bytes reply = reply_to(request, message.from.lid, view);
    const bool is_table = Mad::from(reply)[IB_SA_RMPP_FLAGS_F] & kRmppActive;
    // The only likely failure is a repeated query whose first answer is still on its way.
    transport_.send(message.from, reply, {0ms, is_table ? kSegmentRetries : 0});
}

}  // namespace weft::sa
