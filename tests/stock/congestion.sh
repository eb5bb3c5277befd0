#!/usr/bin/env bash
# ibccquery reads back what the cc_ keys say.
source "$(dirname "$(realpath "$0")")/common.sh"

cat >cc.conf <<END
congestion_control TRUE
cc_sw_cong_setting_control_map 0x1f
cc_sw_cong_setting_victim_mask 0x1fe
cc_sw_cong_setting_threshold 0xc
cc_sw_cong_setting_packet_size 9
cc_sw_cong_setting_credit_starvation_return_delay 2:77
cc_sw_cong_setting_marking_rate 300
cc_ca_cong_setting_control_map 0x21
cc_ca_cong_setting_ccti_timer 0 150
cc_ca_cong_setting_ccti_timer 5 1234
cc_ca_cong_setting_ccti_min 5 7
cc_cct $(seq -s, -f '1:%g' 100 169)
END
serve fat-tree:leaves=2,spines=1,hosts=2 --manager-arg="-F$work/cc.conf"
lid_of() { on node0 ibnetdiscover -p | awk -v name="'$1" 'index($0, "( " name) && !seen++ { print $2 }'; }
leaf=$(lid_of leaf1)
host=$(lid_of node3)

eventually shows 'Marking_Rate:\.*300$' on node0 ibccquery SwitchCongestionSetting "$leaf"
for field in 'Control_Map:\.*0x0*1f' 'Victim_Mask:\.*0*1fe' 'Threshold:\.*0x0c' 'Packet_Size:\.*9' 'CS_ReturnDelay:\.*0x804d'; do
    grep -q "^$field\$" last-output.log || fail "the switch lacks $field"
done
has_adapter_settings() { shows 'CCTI_Timer:\.*1234$' on node0 ibccquery CACongestionSetting "$host"; }
eventually has_adapter_settings
grep -A4 '^SL:\.*5$' last-output.log | grep -q 'CCTI_Min:\.*7$' || fail "SL 5 has the wrong entry"
expect 'CCTI_Limit:\.*69$' on node0 ibccquery CongestionControlTable "$host"
[[ $(sed -n 's/^CCT_Multiplier:\.*//p' last-output.log) == "$(seq 100 169)" ]] || fail "the table is wrong"

weft-sim wire training_time=0.05
weft-sim reboot node3
eventually has_adapter_settings
stop
