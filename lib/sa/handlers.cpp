#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

bool asks_for(const Mad& request, std::uint64_t components) {
    return (request.wide(IB_SA_COMPMASK_F) & components) != 0;
}

Handler reader_for(const Mad& request) {
    switch (SaAttribute{request.attribute_id()}) {
        case SaAttribute::class_port_info: return {request.method() == Method::get ? class_port_info : nullptr};
        case SaAttribute::node_record: return {node_records};
        case SaAttribute::port_info_record: return {port_info_records};
        case SaAttribute::sl2vl_record: return {sl2vl_records};
        case SaAttribute::switch_info_record: return {switch_info_records};
        case SaAttribute::lft_record: return {lft_records};
        case SaAttribute::mft_record: return {mft_records};
        case SaAttribute::sm_info_record: return {sm_info_records};
        case SaAttribute::link_record: return {link_records};
        case SaAttribute::guid_info_record: return {guid_info_records};
        case SaAttribute::pkey_table_record: return {pkey_table_records};
        case SaAttribute::vl_arbitration_record: return {vl_arbitration_records};
        case SaAttribute::service_record: return {nullptr, service_records};
        case SaAttribute::member_record: return {nullptr, member_records};
        case SaAttribute::inform_info_record: return {nullptr, inform_info_records};
        case SaAttribute::path_record: {
            const Gid to = path_record::kDestinationGid.read(ByteView(request.bytes).subspan(kSaHeaderSize));
            if (to.is_multicast() && asks_for(request, path_record::kDestinationGid.mask()))
                return {nullptr, multicast_path_record};
            return {path_records};
        }
        default: return {};
    }
}

Handler writer_for(SaAttribute attribute, bool adds) {
    switch (attribute) {
        case SaAttribute::member_record: return {nullptr, adds ? join_group : leave_group};
        case SaAttribute::service_record: return {nullptr, adds ? set_service : delete_service};
        case SaAttribute::guid_info_record: return {nullptr, adds ? set_aliases : delete_aliases};
        case SaAttribute::inform_info: return {nullptr, adds ? set_inform_info : nullptr};
        default: return {};
    }
}

}  // namespace

Handler handler_for(const Mad& request) {
    const SaAttribute attribute{request.attribute_id()};
    switch (request.method()) {
        case Method::get:
        case Method::get_table: return reader_for(request);
        case Method::set: return writer_for(attribute, true);
        case Method::remove: return writer_for(attribute, false);
        case Method::get_multi: return {attribute == SaAttribute::multipath_record ? multipath_records : nullptr};
        default: return {};
    }
}

bool is_large(const Mad& request) {
    using namespace path_record;
    if (!handler_for(request).reads_subnet) return false;
    switch (SaAttribute{request.attribute_id()}) {
        case SaAttribute::class_port_info:
        case SaAttribute::sm_info_record: return false;
        case SaAttribute::multipath_record: return true;
        case SaAttribute::path_record:
            return !asks_for(request, kSourceGid.mask() | kSourceLid.mask()) ||
                   !asks_for(request, kDestinationGid.mask() | kDestinationLid.mask());
        case SaAttribute::node_record:
            return !asks_for(request, node_record::kLid.mask() | node_record::kPortGuid.mask());
        // Every other record starts with the LID of its device.
        default: return !asks_for(request, port_info_record::kLid.mask());
    }
}

}  // namespace weft::sa
