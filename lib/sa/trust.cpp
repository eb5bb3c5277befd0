#include "sa/trust.hpp"

#include "mad/registrations.hpp"

namespace weft::sa {
namespace {

/// The requester is known by its source LID, which its adapter fills in. The GRH is for its programs to write.
bool has_spoofed_gid(const Query& query) {
    if (!query.from.global) return false;
    const ByteView bytes = query.from.global->gid;
    const Gid gid{BitField{0, 64}.read(bytes), BitField{64, 64}.read(bytes)};
    if (const EndPort* owner = query.port_with(gid)) return owner != &query.requester;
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
    if (settings.sa_check_sgid_spoofing && has_spoofed_gid(query)) return "its source GID is not that port's";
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
                 query.fabric().name(query.requester.physical), cause, others);
    quiet_until_ = query.now + 1min;
    unlogged_ = 0;
}

}  // namespace weft::sa
