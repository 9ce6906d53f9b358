# What everyday commands do with their arguments. Model-labelled, from the programs' own help.
#
# does       reads: only reads what it names. changes: changes only what it names.
#            wraps: runs the command on its line, and adds nothing. shell: the same for `-c LINE`.
#            starts: runs the command on its line, in a way of its own.
#            interprets: runs a script, or code on its line. evaluates: may run or show anything.
#            runs (the default): a program, of which nothing is known.
# flags      The only ones that are safe. `-n=` takes text, `--color=?` may have text attached, and
#            `-f=input` takes that kind of value. `-NUM` is a number such as `-5`.
# unsafe     Flags that run or write something else.
# same       Spellings of one flag, for `deny` and `ask`.
# also       Other names of the command.
# style      leading: flags end at the first operand. words: `-name` is one flag. text: it has none.
# operands   The kind of each; `...` repeats one. text, read, input (a file, never a folder), write,
#            copy, move, target, folder (to work in), suffix (of a backup),
#            revision, pathspec, script, line, command.
# default    What it reads if it names nothing: the working folder (here), or the whole body.
# depth      It takes a folder with all that is in it: tree, links (and follows them), or the files
#            that git or ripgrep lists.
# risky      A regular expression for what, in a script, can run, read or write something else.
# starts     Flags after which another command follows.
# takes_lines, appends, shows_history
#            It runs an argument as a line; adds arguments from its input; can show any tracked file.
# fetches    It connects to each URL among its operands.
# changes_input  It writes back each file that it reads.
# when       Keys that change if any of some flags is given.
# caches     Folders that a sandbox must let it write.
variables: [CI, COLUMNS, LANG, LC_ALL, NO_COLOR, FORCE_COLOR, TZ, PYTHONDONTWRITEBYTECODE, PYTHONHASHSEED,
  PYTHONUNBUFFERED, RUST_BACKTRACE, RUST_LOG]

commands:
  # Those that touch no file, or only list names.
  ":": {does: reads, style: text}
  "true": {does: reads, style: text}
  "false": {does: reads, style: text}
  echo: {does: reads, style: text}
  exit: {does: reads, style: text}
  printf: {does: reads, style: leading, flags: "", operands: [script, text...], risky: '%[^%a-zA-Z]*[hjlLtz]*n'}
  test: {does: reads, also: ["["], style: words, flags: -a -o -d -e -f -h -L -n -r -s -w -x -z -eq -ne -lt -le -gt -ge -nt -ot}
  pwd: {does: reads, flags: -L -P}
  sleep: {does: reads, flags: ""}
  seq: {does: reads, flags: -w -s= -f=}
  date: {does: reads, flags: -u -R -I=? -d= --utc --date=, operands: [script], risky: '^[^+]|^$'}
  whoami: {does: reads, flags: ""}
  id: {does: reads, flags: -u -g -n}
  uname: {does: reads, flags: -a -m -n -r -s}
  nproc: {does: reads, flags: ""}
  which: {does: reads, flags: -a}
  basename: {does: reads, flags: -a -s= -z}
  dirname: {does: reads, flags: -z}
  realpath: {does: reads, flags: -e -m -s -q --relative-to=}
  readlink: {does: reads, flags: -e -f -m -n}
  tr: {does: reads, style: leading, flags: -c -d -s -t}
  stat: {does: reads, flags: -L -t -c= --format= --printf=}
  du: {does: reads, flags: -a -b -c -h -k -m -s -x -d= --max-depth= --exclude= --apparent-size}
  df: {does: reads, operands: [read...], flags: -h -i -k -T}
  ls:
    does: reads
    flags: -1 -a -A -c -C -d -F -g -G -h -i -l -L -n -o -p -r -R -s -S -t -u -U -v -X -I= --all --almost-all
      --color=? --full-time --group-directories-first --human-readable --recursive --sort= --time-style=
  find:
    does: reads
    style: words
    flags: -H -L -P -a -o -and -or -not -depth -empty -executable -readable -writable -follow -ls -mount -xdev -print
      -print0 -prune -quit -true -false -daystart -name= -iname= -path= -ipath= -wholename= -lname= -regex= -iregex=
      -regextype= -type= -xtype= -size= -perm= -user= -group= -links= -maxdepth= -mindepth= -mtime= -mmin= -atime= -amin=
      -ctime= -cmin= -newer= -newermt= -printf=
    starts: [-exec, -execdir, -ok, -okdir]

  # Those that read the files that they name.
  cat: {does: reads, operands: [read...], flags: -A -b -e -E -n -s -t -T -v --number --show-all}
  tac: {does: reads, operands: [read...], flags: ""}
  rev: {does: reads, operands: [read...], flags: ""}
  head: {does: reads, operands: [read...], flags: -NUM -q -v -c= -n= --bytes= --lines=}
  tail: {does: reads, operands: [read...], flags: -NUM -q -v -c= -n= --bytes= --lines=}
  nl: {does: reads, operands: [read...], flags: -b= -i= -n= -s= -v= -w=}
  wc: {does: reads, operands: [read...], flags: -c -l -L -m -w --bytes --chars --lines --words}
  cut: {does: reads, operands: [read...], flags: -s -b= -c= -d= -f= --complement --delimiter= --fields= --output-delimiter=}
  paste: {does: reads, operands: [read...], flags: -s -d=}
  fold: {does: reads, operands: [read...], flags: -b -s -w=}
  expand: {does: reads, operands: [read...], flags: -t=}
  od: {does: reads, operands: [read...], flags: -b -c -v -x -A= -j= -N= -t=}
  uniq: {does: reads, operands: [read], flags: -c -d -i -u -f= -s= -w= --count}
  comm: {does: reads, operands: [read...], flags: -1 -2 -3}
  cmp: {does: reads, operands: [read...], flags: -b -l -s}
  column: {does: reads, operands: [read...], flags: -t -x -c= -s=}
  base64: {does: reads, operands: [read], flags: -d -w= --decode}
  xxd: {does: reads, style: words, operands: [read], flags: -p -c= -g= -l= -s=}
  hexdump: {does: reads, operands: [read...], flags: -c -C -v -x -n= -s=}
  cksum: {does: reads, operands: [read...], flags: ""}
  sha512sum: {does: reads, operands: [read...], flags: -b}
  md5sum: {does: reads, operands: [read...], flags: -b}
  sha1sum: {does: reads, operands: [read...], flags: -b}
  sha256sum: {does: reads, operands: [read...], flags: -b}
  sort:
    does: reads
    operands: [read...]
    flags: -b -c -d -f -g -h -M -n -r -s -u -V -z -k= -t= --key= --numeric-sort --reverse --unique -o=write
    when: {-o: {does: changes}}
  diff:
    does: reads
    operands: [read...]
    depth: links
    flags: -a -b -B -c -i -N -p -q -r -s -u -w -y -C= -U= -W= -x= --brief --color=? --exclude= --recursive --unified=?
  grep:
    does: reads
    also: [egrep, fgrep]
    operands: [text, read...]
    flags: -NUM -a -b -c -E -F -G -h -H -i -I -l -L -n -o -P -q -r -R -s -v -w -x -z -Z -A= -B= -C= -m= -e= -f=input
      --after-context= --before-context= --context= --color=? --count --exclude= --exclude-dir= --extended-regexp
      --files-with-matches --fixed-strings --ignore-case --include= --invert-match --line-number --max-count=
      --only-matching --quiet --recursive --regexp= --word-regexp
    same: [-r -R --recursive --dereference-recursive]
    when:
      -e -f --regexp: {operands: [read...]}
      -r --recursive: {depth: tree, default: here}
      -R: {depth: links, default: here}
  rg:
    does: reads
    operands: [text, read...]
    default: here
    depth: ripgrep
    flags: -a -c -F -H -i -I -l -L -n -N -o -P -q -s -S -u -U -v -w -x -A= -B= -C= -e= -g= -m= -M= -t= -T= -f=input
      --after-context= --before-context= --context= --color= --column --count --files --files-with-matches
      --fixed-strings --glob= --heading --hidden --iglob= --ignore-case --line-number --max-count= --max-depth= --multiline
      --no-heading --no-ignore --only-matching --regexp= --smart-case --sort= --type= --type-not= --word-regexp
    when:
      -e -f --regexp: {operands: [read...]}
      --files: {operands: [text...], default: ""}
  # GNU sed's own `--sandbox` says whether a script is safe.
  sed:
    does: reads
    operands: [script, read...]
    flags: -E -n -r -s -z -e=script -i=suffix --expression=script --in-place=suffix --quiet --regexp-extended
    same: [-i --in-place]
    when:
      -e --expression: {operands: [read...]}
      -i --in-place: {does: changes, changes_input: true}
  awk:
    does: reads
    also: [gawk, mawk]
    style: leading
    operands: [script, read...]
    flags: -F= -v=
    risky: 'system|getline|ARG[CV]|ENVIRON|SYMTAB|@|\\\n|print.*[>|]'
  jq:
    does: reads
    operands: [script, read...]
    flags: -a -c -C -e -j -M -n -r -R -s -S --compact-output --null-input --raw-output --slurp --sort-keys --tab
    risky: '(?<![.\w])(env|import|include|modulemeta)\b|ENV|\.\.env|[0-9]\.?env'

  # Those that change the files that they name.
  mkdir: {does: changes, operands: [write...], flags: -p -v --parents}
  rmdir: {does: changes, operands: [write...], flags: -v}
  touch: {does: changes, operands: [write...], flags: -a -c -m -d= -t=}
  tee: {does: changes, operands: [write...], flags: -a --append}
  truncate: {does: changes, operands: [write...], flags: -s=}
  chmod:
    does: changes
    operands: [text, write...]
    flags: -v -R --recursive
    same: [-R --recursive]
    when: {-R --recursive: {depth: tree}}
  rm:
    does: changes
    operands: [write...]
    flags: -d -f -r -R -v --force --recursive --verbose
    same: [-r -R --recursive, -f --force]
    when: {-r -R --recursive: {depth: tree}}
  mv: {does: changes, operands: [move..., target], depth: tree, flags: -f -n -v --force, same: [-f --force]}
  cp:
    does: changes
    operands: [copy..., target]
    flags: -a -f -n -p -r -R -u -v --recursive
    same: [-r -R -a --recursive --archive, -f --force]
    when: {-a -r -R --recursive: {depth: tree}}

  # Wrappers and shells.
  env: {does: wraps, style: leading, flags: "", operands: [command...], starts: [-S]}
  timeout: {does: wraps, style: leading, flags: -k= -s= --foreground --preserve-status, operands: [text, command...]}
  nice: {does: wraps, style: leading, flags: -n=, operands: [command...]}
  stdbuf: {does: wraps, style: leading, flags: -e= -i= -o=, operands: [command...]}
  xargs: {does: wraps, style: leading, flags: -0 -r -n= -P=, operands: [command...], appends: true}
  command:
    does: wraps
    style: leading
    flags: -v
    operands: [command...]
    when: {-v: {does: reads, operands: [text...]}}
  bash:
    does: shell
    style: leading
    takes_lines: true
    flags: -c -e -u -x
    when: {-c: {operands: [line]}}
  sh: {does: interprets, also: [dash, ash, ksh, zsh, fish, csh, tcsh], takes_lines: true, starts: [-c]}
  eval: {does: evaluates, takes_lines: true}
  trap: {does: evaluates, takes_lines: true}
  watch: {does: starts, takes_lines: true}
  su: {does: starts, also: [runuser], takes_lines: true}
  flock: {does: starts, takes_lines: true}
  script: {does: starts, takes_lines: true}
  parallel: {does: starts, takes_lines: true}
  ssh: {does: starts, takes_lines: true}
  sudo: {does: starts, also: [doas]}
  exec: {does: starts}
  builtin: {does: starts}
  time: {does: starts}
  nohup: {does: starts}
  setsid: {does: starts}
  ionice: {does: starts}
  taskset: {does: starts}
  chroot: {does: starts}
  unshare: {does: starts}
  strace: {does: starts}
  busybox: {does: starts}

  # Built-ins that change how the rest of a line is read, and what shows the environment.
  source: {does: evaluates, also: [.]}
  alias: {does: evaluates}
  cd: {does: evaluates}
  compgen: {does: evaluates}
  declare: {does: evaluates}
  enable: {does: evaluates}
  export: {does: evaluates}
  fc: {does: evaluates}
  getopts: {does: evaluates}
  hash: {does: evaluates}
  history: {does: evaluates}
  let: {does: evaluates}
  local: {does: evaluates}
  mapfile: {does: evaluates, also: [readarray]}
  popd: {does: evaluates}
  printenv: {does: evaluates}
  pushd: {does: evaluates}
  read: {does: evaluates}
  readonly: {does: evaluates}
  set: {does: evaluates}
  shopt: {does: evaluates}
  typeset: {does: evaluates}
  unset: {does: evaluates}
  wait: {does: evaluates}
  break: {does: evaluates}
  continue: {does: evaluates}

  # git and gh.
  git:
    style: leading
    flags: -P --no-pager --no-optional-locks --version -C=folder
    unsafe: -c= --config-env= --exec-path=? --git-dir= --work-tree= --namespace= -p --paginate
    when: {--version: {does: reads, operands: []}}
  git status:
    does: reads
    flags: -b -s -z -u=? --branch --ignored=? --porcelain=? --short --untracked-files=?
  git log:
    does: reads
    shows_history: true
    operands: [revision...]
    flags: &history -NUM -b -E -i -p -s -u -w -z -M=? -U=? -G= -n= -S= --abbrev-commit --after= --all --author= --before=
      --cached --check --color=? --date= --decorate=? --diff-filter= --exit-code --first-parent --follow --format=? --graph
      --grep= --max-count= --merge-base --merges --name-only --name-status --no-color --no-ext-diff --no-merges --no-patch
      --numstat --oneline --patch --pretty=? --quiet --reverse --shortstat --since= --skip= --staged --stat=? --summary
      --unified=? --until= --word-diff=?
  git show: {does: reads, shows_history: true, operands: [revision...], flags: *history}
  git diff: {does: reads, shows_history: true, operands: [revision...], flags: *history}
  git blame: {does: reads, shows_history: true, operands: [revision...], flags: -e -l -s -w -L= --porcelain}
  git grep:
    does: reads
    shows_history: true
    operands: [text, revision...]
    flags: -c -E -F -h -i -I -l -n -P -v -w -A= -B= -C= -e= --cached --ignore-case --line-number --name-only
  git ls-files: {does: reads, flags: -c -d -m -o -s -z --cached --exclude-standard --modified --others}
  git rev-parse: {does: reads, flags: -q --abbrev-ref=? --is-inside-work-tree --short=? --show-toplevel --verify}
  git merge-base: {does: reads, flags: --is-ancestor}
  git describe: {does: reads, flags: --abbrev=? --always --tags}
  git stash list: {does: reads, flags: "", operands: []}
  # With no operand it only lists.
  git branch:
    does: reads
    operands: []
    flags: -a -r -v --all --list --remotes --show-current
    same: [-D -d --delete, -f --force]
  git add:
    does: changes
    also: [git stage]
    operands: [pathspec...]
    default: body
    depth: git
    flags: -A -n -N -u -v --all --dry-run --update --verbose
    same: [-A --all, -f --force]
  git commit:
    flags: -a -n -q -s -v -m= -F=input --all --allow-empty --amend --fixup= --message= --no-edit --no-verify --quiet --signoff
    same: [-n --no-verify, -a --all]
  git push:
    also: [git send-pack]
    fetches: true
    unsafe: --exec= --receive-pack=
    same: [-f --force --force-with-lease --mirror +*, "-d --delete --prune :*"]
  git fetch: {fetches: true, unsafe: --upload-pack=}
  git pull: {fetches: true, unsafe: --upload-pack=}
  git ls-remote: {fetches: true, unsafe: --upload-pack= --exec=}
  git clone: {fetches: true, unsafe: -u= -c= --upload-pack= --config= --template=}
  git checkout: {same: [-f --force]}
  git clean: {same: [-f --force]}
  git rebase: {unsafe: -x= --exec=, takes_lines: true, starts: [-x, --exec]}
  git bisect run: {does: starts}
  git submodule foreach: {does: starts, takes_lines: true}
  git config: {does: evaluates}
  git difftool: {does: evaluates}
  git filter-branch: {does: evaluates, takes_lines: true}
  gh: {style: leading}
  gh api: {same: [-X --method, -f -F --field --raw-field]}
  gh alias: {does: evaluates}
  gh extension: {does: evaluates, also: [gh ext, gh extensions]}
  gh auth token: {does: evaluates}
  gh pr create: {also: [gh pr new]}
  gh issue create: {also: [gh issue new]}
  gh release create: {also: [gh release new]}
  gh repo create: {also: [gh repo new]}

  # Other programs.
  curl: {fetches: true, unsafe: -K= -o= -O -T= --config= --output= --upload-file=}
  wget: {fetches: true, unsafe: -e= -O= --execute= --output-document= --use-askpass=}
  make: {also: [gmake], operands: [script...], risky: "=", unsafe: -C= -E= -f= --directory= --eval= --file= --makefile=}
  tar: {unsafe: -F= -I= --checkpoint-action= --info-script= --rsh-command= --to-command= --use-compress-program=}
  perl: {does: interprets}
  ruby: {does: interprets}
  php: {does: interprets}

  # Python.
  python:
    does: interprets
    also: [python3, python3.9, python3.10, python3.11, python3.12, python3.13, python3.14, pypy3]
    style: leading
    starts: [-m]
  pytest: {also: [py.test], unsafe: -o= --basetemp= --junit-xml= --junitxml= --log-file= --override-ini= --pdb --pdbcls=}
  ruff: {unsafe: -o= --cache-dir= --output-file=, caches: [./.ruff_cache/]}
  mypy: {unsafe: --cache-dir= --junit-xml= --python-executable=, caches: [./.mypy_cache/]}
  pip: {also: [pip3], caches: [~/.cache/pip/]}
  pip install: {fetches: true, unsafe: -t= --prefix= --python= --root= --target=}
  uv: {caches: [~/.cache/uv/]}
  uv run: {does: starts}
  uv tool run: {does: starts}
  uvx: {does: starts, caches: [~/.cache/uv/]}
  pipx run: {does: starts}
  poetry: {caches: [~/.cache/pypoetry/]}
  poetry run: {does: starts}
  tox exec: {does: starts}

  # Node.
  node: {does: interprets, also: [nodejs], style: leading}
  deno: {does: evaluates}
  bun: {does: interprets}
  npm: {unsafe: --node-options= --prefix= --script-shell= --userconfig=, caches: [~/.npm/]}
  npm install: {fetches: true, also: [npm i, npm add, npm in, npm isntall], unsafe: &npm --git= --node-options= --prefix= --script-shell= --userconfig=}
  npm uninstall: {also: [npm remove, npm rm, npm r, npm un, npm unlink], unsafe: *npm}
  npm publish: {also: [npm pu, npm pub, npm publ, npm publi, npm publis], unsafe: *npm}
  npm test: {also: [npm t, npm tst], unsafe: *npm}
  npm run: {also: [npm run-script], unsafe: *npm}
  npm exec: {does: starts, also: [npm x], takes_lines: true}
  npx: {does: starts, also: [pnpx, bunx], takes_lines: true, caches: [~/.npm/]}
  pnpm: {unsafe: -C= --dir= --script-shell=, caches: [~/.local/share/pnpm/, ~/.cache/pnpm/]}
  pnpm install: {also: [pnpm i]}
  pnpm exec: {does: starts, takes_lines: true}
  pnpm dlx: {does: starts}
  yarn: {unsafe: --cwd=, caches: [~/.cache/yarn/]}
  yarn exec: {does: starts, takes_lines: true}
  yarn dlx: {does: starts}

  # Rust and Go.
  cargo: {unsafe: &cargo -Z= --config= --manifest-path= --target-dir=, caches: [~/.cargo/registry/, ~/.cargo/git/, ./target/]}
  cargo build: {also: [cargo b], unsafe: *cargo}
  cargo check: {also: [cargo c], unsafe: *cargo}
  cargo run: {also: [cargo r], unsafe: *cargo}
  cargo test: {also: [cargo t], unsafe: *cargo}
  rustup run: {does: starts}
  go:
    style: words
    unsafe: -exec= -toolexec= -vettool= -o= -ldflags= -gcflags= -overlay= -C= --exec= --toolexec= --vettool= --o= --ldflags=
    caches: [~/.cache/go-build/, ~/go/pkg/mod/]
  gofmt: {style: words}
