// A word may be on several lines. `_` joins a phrase of two words.

/** Words that people and tools use for one another. */
export const SYNONYMS = `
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
assign delegate allocate hand_over reassign
archive shelve retire
invite onboard enroll sign_up
unsubscribe unfollow unwatch mute silence snooze
pause suspend freeze hold
resume continue unpause reactivate reopen
restart reboot bounce relaunch
retry rerun redo again
refresh reload sync synchronize
wait sleep delay pause
install set_up provision
upgrade bump update
import ingest load
backup snapshot dump back_up
compress zip gzip archive
extract parse pull_out unzip
encrypt protect lock secure
unlock unprotect decrypt unblock
revoke withdraw invalidate
logout log_out sign_out
sort order rank arrange reorder
filter narrow restrict
resize scale shrink enlarge
format style appearance
mark flag
star favorite bookmark pin
monitor track watch observe
debug diagnose troubleshoot investigate
explain describe clarify
recommend suggest advise advice
predict forecast estimate
sum total add_up aggregate
average mean
random chance shuffle
similar alike related alternative
popular trending top hot
available free vacant
active running live ongoing
pending waiting outstanding queued
upcoming next future
id identifier
name title heading
field column attribute property
parameter argument variable
version revision release
template boilerplate blueprint
draft unsent unpublished
attachment file
page article wiki
note memo
news headline
post tweet
channel room conversation thread
reaction emoji
contact person address_book
collaborator member contributor teammate
group team
role permission privilege
admin administrator
owner author creator
project workspace
board kanban
sprint iteration cycle milestone
subtask child sub_issue
priority urgency severity
deadline due
reminder alarm
incident outage downtime
workflow pipeline automation ci
job build run
trace span
performance latency speed slow
limit quota threshold
rule policy
token key credential
certificate cert ssl tls
host machine server instance vm computer
device endpoint laptop
app application service
function method lambda
source code
bucket storage s3
disk storage volume drive
domain dns hostname
network traffic
threat attack malware detection
tab window
dialog popup modal
element button selector
dropdown select option
screenshot capture snapshot
speech voice tts
subscription membership recurring
refund reimburse money_back repay
coupon discount promo voucher
dispute chargeback
balance funds
transaction transfer trade
product item goods merchandise
inventory stock
shipment delivery shipping
lead prospect
deal opportunity
company business firm
revenue earnings income profit
currency forex exchange_rate
portfolio holdings positions investments
hotel accommodation lodging stay rental
trip travel journey vacation holiday
flight airline plane
restaurant dining food
recipe meal dish cooking
job career vacancy hiring
course class lesson
research study academic scholar
legal law regulation
medical health clinical
rating review feedback
survey poll questionnaire form
timezone time_zone tz
auth authentication
mfa 2fa factor
postgres postgresql pg
markdown md
powerpoint ppt pptx
excel xlsx
word docx
`;

/** Before the colon is what a person may say, and after it what a tool for that says. The reverse does not hold. */
export const CUES = `
colleague coworker employee staff someone somebody everyone everybody manager boss: user member
tell ping notify inform announce let_know message email text: send message post
ask: request question query
happen going_on lately recently: activity event history recent
yesterday tomorrow tonight week month year: date
agenda busy availability invitee attendee: calendar event
reschedule postpone: update event
broken break fail wrong problem trouble: error failure issue log
work alive healthy reachable up_running: status health
progress stand: status
output print: log console
consume consumption utilization cpu ram: usage metrics resource
increase decrease raise lower reduce grow: update set scale
report raise file open log: create
take_off take_out take_away take_down tear_down clean_up prune strip unlink detach kick: remove delete
bring_back recover undelete: restore
previous go_back: back
leave: add
grant give: add assign permission
ban forbid prevent blacklist blocklist: block deny
whitelist allowlist: allow
tick_off check_off cross_off wrap_up: complete close mark
sign_off: approve
move advance: transition status
land squash: merge
modified uncommitted untracked unstaged: status diff
snippet: code gist
replica: scale deployment
pod cluster namespace helm: kubernetes
container: docker
table column row: database sql
cell formula: sheet
paragraph: text document
chart plot: visualization
encyclopedia: wikipedia wiki
google internet online: web search
browser site website webpage: page
mouse: click hover drag
keyboard shortcut: key press
remember memorize: store save memory
fact knowledge: memory observation
mean meaning: definition
language spanish french german chinese japanese english: translate
speak aloud narrate: speech audio
transcribe: speech text audio
plus minus multiply subtract percent equation: calculate
drive walk cycle commute: route directions
latitude longitude gps: coordinates geocode
city town street: location address
sunny snow wind humidity umbrella: weather
buy sell: order trade
spend expense: cost billing transaction
owe unpaid overdue: invoice
dollar euro usd eur: currency price
ethereum btc eth wallet: crypto
invest investor dividend: stock finance
hack breach exploit leak suspicious malicious: security threat
outdated obsolete stale: deprecated version
playlist album artist: music
youtube: video
`;
