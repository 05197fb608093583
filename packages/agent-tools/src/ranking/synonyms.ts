import { stemOf } from "./words.js";

/** Words that people and tools use for one another. A word may be on several lines. `_` joins a phrase. */
const GROUPS = `
get read fetch retrieve show view display see give return load open obtain print inspect tell pull
list enumerate show browse all every everything overview
search find look_up look_for lookup locate query seek grep discover hunt
create make new add generate register start initialize set_up spin_up build fresh establish define
add insert append attach put include
write save store persist record put jot overwrite
update edit change modify alter patch amend adjust revise set replace tweak fix correct
replace swap substitute overwrite
delete remove erase drop destroy discard purge clear wipe get_rid throw_away trash forget uninstall
move rename relocate transfer
copy duplicate clone fork replicate
run execute invoke trigger launch start kick_off evaluate perform
stop kill terminate end cancel abort halt quit close shut_down exit
undo revert reset restore roll_back rollback
send post submit publish deliver share
publish deploy release ship go_live
download fetch pull grab scrape
upload attach push
convert transform translate turn export
compare diff difference changes
merge combine join
split divide separate break_up
check verify validate test confirm
analyze examine inspect review assess audit
summary summarize overview brief digest
calculate compute work_out math arithmetic
think reason reflect plan brainstorm
switch change select checkout
select choose pick
navigate go_to visit browse open
click press tap
fill type enter input
connect link relate relation relationship associate
enable activate turn_on
disable deactivate turn_off
complete finish done resolve
approve accept allow permit
permission access allowed permitted rights authorized
reject deny decline block
login log_in sign_in authenticate
subscribe follow watch
reply respond answer
draw plot render chart graph diagram visualize
buy purchase order
schedule book reserve
info information detail metadata describe property attribute
status state health condition
history log past previous recent earlier
latest newest recent last
current now today present
multiple several many batch bulk
count number total many
statistics stats metrics analytics usage
size big large bytes
duration long length
near nearby close around
tree hierarchy nested recursive structure outline
schema structure column definition
directory folder dir
file document doc
documentation docs manual guide reference
content text body
image picture photo screenshot img
audio sound music song
video movie clip
transcript subtitles captions
spreadsheet sheet excel workbook
presentation slide deck powerpoint
url link address website site webpage web internet online
database db sql
row record entry item
entity node object
repository repo
pr pull_request merge_request
issue ticket bug
task todo to_do
comment remark note
message chat dm
email mail inbox
event meeting appointment calendar
time clock date hour
user account member person people profile
customer client buyer
organization org company team
label tag category
config configuration setting preference option
environment env
error exception failure crash
vulnerability security insecure cve
secret password credential token
package library dependency module
process program command shell terminal
notification alert
kubernetes k8s kubectl
javascript js script
price cost quote worth
payment pay charge bill invoice money
stock share ticker equity
crypto cryptocurrency bitcoin coin
weather forecast temperature rain
location place address coordinates
route directions
paper publication article
memory remember recall
`;

const related = new Map<string, Set<string>>();
for (const line of GROUPS.trim().split("\n")) {
  const terms = line.split(" ").map((term) => term.split("_").map(stemOf).join(" "));
  for (const term of terms) related.set(term, new Set([...(related.get(term) ?? []), ...terms]));
}

/** For a stem, or two with a space between them. The answer has the same form. */
export function synonymsOf(term: string): string[] {
  return [...(related.get(term) ?? [])].filter((other) => other !== term);
}
