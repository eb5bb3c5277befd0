#include "sa/trust.hpp"

#include "mad/registrations.hpp"
#include "mad/virtualization.hpp"
#include "sa/requester.hpp"

namespace weft::sa {
namespace {

/// Whether virtual ports may be sending from the requester's LID, also some that we have yet to find.
bool may_share_its_lid(const Query& query) {
    const Port& port = query.fabric()[query.requester.physical];
    const bool is_capable = query.fabric().can(query.requester.physical, capability::kMask2) &&
                            (port.info[IB_PORT_CAPMASK2_F] & capability::kVirtualization) != 0;
    return query.settings().runs_virtual_ports() && (port.virtualization || is_capable);
}

/// The adapter fills in the source LID. The GRH is for its programs to write.
bool has_spoofed_gid(const Query& query) {
    if (!query.from.global) return false;
    const Gid gid = *gid_in(query.from);
    const EndPort* owner = query.port_with(gid);
    if (owner == &query.requester) return false;
    // With any GID but its own, a tenant would be served with the partitions of the port that lends it the LID.
    if (may_share_its_lid(query)) return true;
    if (!query.settings().sa_check_sgid_spoofing) return false;
    if (owner) return true;
    const bool is_router = query.fabric()[query.requester.physical.node].type == NodeType::router;
    if (is_router && !query.view.is_on_subnet(gid)) return false;
    // Nobody's GID may be that of a virtual function that Weft does not know of.
    return query.settings().sa_enhanced_trust_model;
}

bool names_both_ends(const Query& query) {
    using namespace path_record;
    if (query.has(kDestinationGid) && query[kDestinationGid].is_multicast()) return true;
    return (query.has(kSourceGid) || query.has(kSourceLid)) &&
           (query.has(kDestinationGid) || query.has(kDestinationLid));
}

bool is_about_own_guids(const Query& query) {
    return query.has(guid_info_record::kLid) &&
           query.end_ports().by_lid(query[guid_info_record::kLid]) == &query.requester;
}

bool is_open_to_all(const Query& query, SaAttribute attribute) {
    switch (attribute) {
        case SaAttribute::class_port_info:
        case SaAttribute::member_record:
        case SaAttribute::service_record:
        case SaAttribute::inform_info: return true;
        case SaAttribute::path_record: return names_both_ends(query);
        case SaAttribute::guid_info_record:
            return query.settings().sa_etm_allow_untrusted_guidinfo_rec && is_about_own_guids(query);
        default: return false;
    }
}

bool acts_as_proxy(const Query& query, const Mad& request) {
    if (request.method() != Method::set && request.method() != Method::remove) return false;
    const auto names_another = [&](const GidComponent& gid) { return query.port_with(query[gid]) != &query.requester; };
    switch (SaAttribute{request.attribute_id()}) {
        case SaAttribute::member_record: return names_another(member_record::kPortGid);
        case SaAttribute::service_record: return names_another(service_record::kGid);
        default: return false;
    }
}

}  // namespace

std::string_view why_dropped(const Query& query, const Mad& request) {
    const Settings& settings = query.settings();
    if (!query.trusted && request.wide(IB_SA_MKEY_F) != 0) return "it has a wrong sa_key";
    if (has_spoofed_gid(query)) return "its source GID is not that port's";
    if (query.trusted || !settings.sa_enhanced_trust_model) return {};
    if (!is_open_to_all(query, SaAttribute{request.attribute_id()}))
        return "under sa_enhanced_trust_model it needs the sa_key";
    if (!settings.sa_etm_allow_untrusted_proxy_requests && acts_as_proxy(query, request))
        return "it acts for another port without the sa_key";
    return {};
}

unsigned registration_limit(const Query& query, unsigned configured, unsigned built_in) {
    const bool applies = configured != 0 && query.settings().sa_enhanced_trust_model && !query.trusted;
    return applies ? std::min(configured, built_in) : built_in;
}

void DropLog::note(const Query& query, std::string_view cause) {
    if (query.now < quiet_until_) {
        ++unlogged_;
        return;
    }
    const std::string others = unlogged_ == 0 ? "" : fmt::format("; {} more since the last such line", unlogged_);
    events_.emit(event::kSaProblem.about(query.requester.guid), "dropped an SA request from {}: {}{}",
                 name_of(query.fabric(), query.requester), cause, others);
    quiet_until_ = query.now + 1min;
    unlogged_ = 0;
}

}  // namespace weft::sa
