# Settings, from the environment or else the config file. The file is parsed, never run.

declare -A LABELS=() DEFAULTS=(
  [URL]='' [TOKEN]='' [TOKEN_FILE]='' [CA_FILE]='' [PLATFORM]='' [SUBJECT]='' [SCOPE]='' [REGION]=''
  [TTL_SECONDS]='' [EXPECT_USER_DATA]=false [WAIT_SECONDS]=90 [TIMEOUT_SECONDS]=10 [SPOOL_KIB]=4096
  [STATE_DIR]=$ROOT/var/lib/bootwatch [METADATA_URL]='' [WIRESERVER_URL]='' [CONFIG_DRIVE]=''
  [PROBE_EVERY_SECONDS]=''
)

# Sets TEXT to a value without one pair of quotes around it.
unquote() {
  trim "$1"
  if [[ $TEXT == \"*\" || $TEXT == \'*\' ]]; then TEXT=${TEXT:1:-1}; fi
}

# add_label NAME=VALUE WHERE. Several may share a line, as in scope=prod, region=westus2.
add_label() {
  [[ $1 =~ ^([A-Za-z0-9][A-Za-z0-9_./:-]{0,127})=(.*)$ ]] ||
    die 2 "$2: BOOTWATCH_LABEL must be NAME=VALUE, with a name of letters, digits and _ . / : -"
  local name=${BASH_REMATCH[1]} value=${1#*=}
  if [[ $value =~ ^([^=]*[^=,\;\ ])[,\;\ ]+([A-Za-z0-9][A-Za-z0-9_./:-]*=.*)$ ]]; then
    value=${BASH_REMATCH[1]}
    add_label "${BASH_REMATCH[2]}" "$2"
  fi
  [[ ${name,,} =~ ^(scope|platform|region|zone|image|arch)$ ]] && name=${name,,}
  LABELS[$name]=$value
  ((${#LABELS[@]} <= 58)) || die 2 "$2: there can be at most 58 labels."
}

read_config_file() {
  local file=$1 line number=0 key
  while IFS= read -r line || [[ -n $line ]]; do
    number=$((number + 1))
    [[ $line == $'\xff\xfe'* || $line == $'\xfe\xff'* ]] && die 2 "$file is UTF-16. Save it as UTF-8."
    trim "${line#$'\xef\xbb\xbf'}"
    [[ -z $TEXT || $TEXT == '#'* ]] && continue
    [[ $TEXT =~ ^(export\ +)?([A-Za-z0-9_]+)[[:blank:]]*=(.*)$ ]] || die 2 "$file, line $number: expected NAME=VALUE."
    key=${BASH_REMATCH[2]^^}
    unquote "${BASH_REMATCH[3]}"
    if [[ $key == BOOTWATCH_LABEL ]]; then
      add_label "$TEXT" "$file, line $number"
    elif [[ $key == BOOTWATCH_?* && -n ${DEFAULTS[${key#BOOTWATCH_}]+known} ]]; then
      [[ -z $TEXT ]] || DEFAULTS[${key#BOOTWATCH_}]=$TEXT
    else
      die 2 "$file, line $number: $key is not a setting."
    fi
  done <"$file"
}

check_settings() {
  local name
  for name in BOOTWATCH_{TTL_SECONDS,PROBE_EVERY_SECONDS,TIMEOUT_SECONDS,SPOOL_KIB}; do
    [[ ${!name} =~ ^([1-9][0-9]{0,7})?$ ]] || die 2 "$name must be a whole number from 1 to 99999999."
  done
  [[ -z $BOOTWATCH_PROBE_EVERY_SECONDS || -z $BOOTWATCH_TTL_SECONDS ]] ||
    die 2 'A probe stands until the next replaces it, so it takes no BOOTWATCH_TTL_SECONDS.'
  [[ $BOOTWATCH_WAIT_SECONDS =~ ^(0|[1-9][0-9]{0,7})$ ]] || die 2 'BOOTWATCH_WAIT_SECONDS must be a whole number.'
  [[ ${BOOTWATCH_EXPECT_USER_DATA,,} =~ ^(true|false)$ ]] || die 2 'BOOTWATCH_EXPECT_USER_DATA must be true or false.'
  for name in BOOTWATCH_{URL,METADATA_URL,WIRESERVER_URL}; do
    [[ ${!name} =~ ^(https?://.+)?$ ]] || die 2 "$name must start with http:// or https://."
  done
}

load_config() {
  local file=${BOOTWATCH_CONFIG:-$ROOT/etc/bootwatch/agent.conf} key name
  [[ -f $ROOT/etc/bootwatch/ca.pem ]] && DEFAULTS[CA_FILE]=$ROOT/etc/bootwatch/ca.pem
  if [[ -e $file || -n ${BOOTWATCH_CONFIG:-} ]]; then
    [[ -f $file && -r $file ]] || die 2 "Cannot read $file."
    read_config_file "$file"
  fi
  for key in "${!DEFAULTS[@]}"; do
    name=BOOTWATCH_$key
    printf -v "$name" %s "${!name:-${DEFAULTS[$key]}}"
  done
  export -n BOOTWATCH_TOKEN
  [[ -z ${BOOTWATCH_LABEL:-} ]] || add_label "$BOOTWATCH_LABEL" 'The environment'
  [[ -z $BOOTWATCH_SCOPE ]] || LABELS[scope]=$BOOTWATCH_SCOPE
  [[ -z $BOOTWATCH_REGION ]] || LABELS[region]=$BOOTWATCH_REGION
  check_settings
}

print_config() {
  local key name
  for key in "${!DEFAULTS[@]}"; do
    name=BOOTWATCH_$key
    if [[ $key == TOKEN && -n ${!name} ]]; then echo "$name=(hidden)"; else echo "$name=${!name}"; fi
  done | jq -Rnr '[inputs] | sort[]'
  for key in "${!LABELS[@]}"; do echo "BOOTWATCH_LABEL=$key=${LABELS[$key]}"; done
}
