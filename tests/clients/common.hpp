#pragma once

#include "tests/lab/inspection.hpp"
#include "tests/lab/members.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {

inline const Gid kBroadcast = Gid::broadcast(kDefaultPKey);

inline SaRequest table_of(SaAttribute attribute) { return SaRequest(attribute, Method::get_table); }

inline std::vector<PortRef> hosts_of(const Lab& lab) {
    std::vector<PortRef> hosts = lab.as_built.end_ports();
    std::erase_if(hosts, [](PortRef port) { return port.number == 0; });
    return hosts;
}

inline SaRequest subscription_to(unsigned trap_number, bool subscribes = true) {
    return SaRequest(SaAttribute::inform_info, Method::set)
        .having(inform_info::kFirstLid, inform_info::kAny)
        .having(inform_info::kIsGeneric, 1)
        .having(inform_info::kSubscribe, subscribes ? 1 : 0)
        .having(inform_info::kType, inform_info::kAny)
        .having(inform_info::kTrapNumber, trap_number)
        .having(inform_info::kProducer, inform_info::kAnyProducer);
}

inline SaRequest service_request(Method method, std::uint64_t id, const Gid& gid) {
    return SaRequest(SaAttribute::service_record, method).with(service_record::kId, id).with(service_record::kGid, gid);
}

inline SaRequest alias_request(Method method, Lid lid, unsigned slot, Guid alias) {
    return SaRequest(SaAttribute::guid_info_record, method)
        .with(guid_info_record::kLid, lid)
        .with(guid_info_record::kBlock, slot / kGuidsPerBlock)
        .with(guid_info_record::slot(slot % kGuidsPerBlock), alias);
}

/// A program that acknowledges the Reports that it gets.
struct Subscriber {
    Subscriber(Lab& in, std::string_view host, std::uint32_t qp) : lab(in), client(in.network, in.end_port(host), qp) {
        client.listen([this](const Message& report) {
            const ByteView record = ByteView(report.mad).subspan(kSaHeaderSize);
            notices.emplace_back(notice::kTrapNumber.read(record), notice::kSubject.read(record));
            Mad response = Mad::from(report.mad);
            response.set_method(Method::report_response);
            client.send(report.from, response.bytes, {}, {});
        });
    }
    SaResponse ask(const SaRequest& request) { return ask_sa(lab, client, client.administrator(), request); }
    std::ptrdiff_t heard(unsigned trap_number, const Gid& subject) const {
        return std::ranges::count(notices, std::pair{trap_number, subject});
    }

    Lab& lab;
    sim::Client client;
    std::vector<std::pair<unsigned, Gid>> notices;
};

}  // namespace weft
