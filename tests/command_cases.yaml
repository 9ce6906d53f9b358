# Command lines with their verdicts, by role. Each is judged among the files of the shell's vectors.
# `files` and `links` add to those.

- name: bash's own constructs
  role: &coder
    files: {hidden: [.env, secrets/], read_only: [src/generated/], write: [src/, tests/]}
    web: [docs.python.org]
    commands:
      allow: [git add, mkdir, rm, mv, cp, sed, touch, tee, sort, chmod, wget, make, tool]
      trusted: [pytest, ./run.sh]
      ask: [git commit]
      deny: [git push, curl, rm -rf, sed -i x.py]
  files: {"src/a b": "", "src/[x]1": "", tests/sub/one.txt: "", run.sh: ""}
  links: {src/to-tests: ../tests/sub}
  allowed:
    - ""
    - "# git push"
    - x=1
    - "{ cd src; } && echo x > app.py"
    - cd src || exit 1 && ls
    - "! cd src || echo x > app.py"
    - if cd src; then echo x > app.py; fi
    - if cd src; then ls; else echo x > src/app.py; fi
    - if false; then ls; elif cd src; then echo x > app.py; fi
    - (cd secrets); cat key
    - cd secrets & cat key
    - time cd src && echo x > app.py
    - for f in src/app.py README.md; do cat $f; done
    - for f in a b; do x=README.md; done; cat $x
    - for f in src/*.py; do wc -l $f; done
    - for f in README.md; do ls; done; cat $f
    - a=src b=$a/app.py; cat $b
    - cat $PWD/README.md
    - echo $? $# $$ $!
    - f='src/a b'; cat "$f"
    - cat src/a\ b "src/a b" 'src/a b'
    - cat $'README.md' $'a\tb'
    - cat "\.env" '.en?' ".en*" .en\?
    - cat 'src/[x]'? nothing*
    - cat 2>&1 >/dev/null <README.md || true
    - ls 1>&2 2>&- 2>/dev/null 1>/dev/stderr >/dev/stdout 0</dev/null </dev/stdin
    - ls >> src/log &> src/log &>> src/log >| src/log
    - cat <<< "$(ls)"
    - "cat <<E\n$(ls)\nE"
    - "cat <<-'E' > src/a.py\n$(git push) \\\nE"
    - "echo \\\n  x"
    - echo `ls`
    - x=README.md; echo "$x:1" ${x}:h
    - cat - README.md
    - cat -- README.md
    - head -5 -n 3 -n3 --lines=2 README.md
    - echo $(ls) "$(ls)" -- -x
    - ./run.sh
  asks:
    - mkdir -p new/../src/a
    - f() { ls; }
    - case x in x) ls;; esac
    - for ((i = 0; i < 2; i++)); do ls; done
    - select f in a; do ls; done
    - for PATH in src; do ls; done
    - for f in src/*.py tests/*.py; do cd src; done
    - for f in $(ls); do cat $f; done
    - x=(a b)
    - x=a; x+=b
    - x=a ls
    - X=a; ls
    - x=~/a; cat $x
    - x=$(ls); cat "$x"
    - x='src/a b'; cat $x
    - x='.en?'; cat $x
    - x=; head -n $x .envy
    - x=a; echo $x[1]
    - $(echo ls)
    - l?
    - cd
    - cd -
    - cd src tests
    - cd sr?
    - cd "$(ls)"
    - cd a; cd b; cd c; cd d; cd e; ls
    - ls 3> src/log
    - ls 0> src/log
    - ls >& src/log
    - ls <> src/log
    - ls > "$(ls)"
    - ls > /dev/tty
    - cat < /proc/self/environ
    - cat <<< $KEY
    - "cat <<E\n$KEY\nE"
    - "cat <<E'F'\nEF"
    - "cat <<'E F'\nE F"
    - "cat <<E\na\\\nE\nE"
    - "ls # a \\\nls"
    - echo `echo \\a`
    - echo $"a"
    - echo >(ls)
    - cat $'\x2eenv'
    - cat ~/notes
    - ls ~ && cat ~
    - cat ~root/notes
    - cat a=~/notes
    - cat src/**/app.py
    - cat .?/x
    - cat .*/x
    - cat a{1..2}
    - "echo 'unclosed"
    - head -n $(ls) README.md
    - head -n README.m? README.md
    - grep -f "$(ls)" README.md
    - grep READ* README.md
    - cat --unknown README.md
    - cat -5 README.md
    - find . -name x -- -delete
    - cd src && ./run.sh
  refused:
    - cd src; ls | cd .. ; cat .env
    - ls | cd secrets; cat key
    - cd secrets || true; cat key
    - cd nowhere || cat .env
    - cd src && ls || cat .env
    - cd src && ls || cat ../.env
    - cd secrets || ls && cat key
    - ls || cd secrets && cat key
    - "! cd src && cat .env"
    - cd src > /dev/null || cat .env
    - "{ ls; cd src; } < README.md || echo x > app.py"
    - if cd src; then ls; fi; echo x > app.py
    - if ls; then cd secrets; fi; cat key
    - if ls; then ls; else cd secrets; fi; cat key
    - if git push; then ls; fi
    - if ls; then ls; else git push; fi
    - for f in a; do cd secrets; done; cat key
    - for f in $(git push); do ls; done
    - x=README.md; ls && x=.env; cat $x
    - cd src/to-tests/.. && echo x > ../README.md
    - cd src/to-tests/../.. && cat .env
    - (git push)
    - (> README.md)
    - time git push
    - x=$(git push)
    - x=(a $(git push))
    - echo ${x:-$(git push)}
    - cat <<< $(git push)
    - cat < .env
    - cat .en? sec*/key
    - cat ./.e*
    - cat $'.env'
    - "cat .e\\\nnv"
    - cat "$PWD"/.env
    - head -n 1 -- .env

- name: wrappers
  role: *coder
  allowed:
    - env NO_COLOR=1 CI=1 pytest
    - nice -n 5 timeout -s KILL 5 cat README.md
    - command -v curl
    - bash -ec 'cd src && echo x > app.py'
    - ls | xargs echo
    - tool git push
    - echo git push
    - find . -name curl
  asks:
    - env X=1 pytest
    - env x=1 pytest
    - env NO_COLOR=1
    - timeout 5 X=1 pytest
    - /usr/bin/env pytest
    - env -u X pytest
    - bash
    - bash run.sh
    - bash -c "$(ls)"
    - other git push
    - other sh -c 'git push'
    - sudo git commit
    - sh -c 'cat .env'
    - ls | xargs rm
  refused:
    - env X=1 git push
    - sudo $(ls) curl x
    - sudo sh -c 'ls; git push'
    - ssh host git push
    - watch -n1 git push
    - python3 -m curl
    - bash -c 'cat .env'
    - cd secrets && bash -c 'cat key'
    - cd secrets && timeout 5 cat key
    - pytest .env
    - cd secrets && pytest key
    - wget https://example.com/a

- name: what deny matches
  role:
    commands:
      allow: ["*"]
      ask: [cd secrets]
      deny: [git push --force, rm -r, npm install, "deploy-* prod", docker run --privileged, tool /etc/x, "a[b]*", go -exec]
  allowed:
    - git push
    - git push --follow-tags
    - git log push --oneline
    - rm -f -- src/app.py
    - npm test
    - deploy-web staging
    - deploy prod
    - docker run image
    - docker ps --privileged
    - ab1
    - pytest /etc/hostname /dev/null
    - cd src
  asks:
    - cd secrets
    - git push --exec=x
    - git push --rec=x
    - git -c a=b log
    - pytest -o x
    - make A=1
    - eval ls
    - node
  refused:
    - /usr/bin/git push -f
    - git -c a=b push --for
    - git -c log push --force
    - git --unknown log push --force
    - git send-pack --force
    - rm --rec src
    - rm -vR src
    - npm i
    - npm --prefix test install
    - deploy-web --to=prod
    - deploy-web -tprod
    - deploy-web --now prod
    - docker run --privileged=true image
    - docker run -- --privileged=true
    - rm -- -fr
    - tool /etc/./x
    - "'a[b]1'"
    - go test -exec=x

- name: what allow matches
  role:
    commands:
      allow: [git commit -m, npm run test*, python3 tools/*, python3 -m json.tool, node --check, bin/tool, sed, awk, "ma*"]
      otherwise: deny
  allowed:
    - git commit -m x
    - git --no-pager commit -m x
    - npm run test:unit
    - python3 tools/a.py
    - python3 -m json.tool
    - bin/tool x
    - sed -E 's/(a)|b/\1/' README.md
    - make
  asks:
    - cat /etc/hostname
    - echo x > src/a.py
    - sed -i s/a/b/ ../other
  refused:
    - git commit
    - git commit -a -m x
    - npm run build
    - npm --silent run test
    - npm run "$(ls)"
    - python3 tools/../a.py
    - python3 -m pip
    - node --check -e x
    - bin/tool2
    - cd src && bin/tool
    - /usr/bin/make
    - many/tool
    - sed 's/(a)/\1/' README.md
    - awk 'BEGIN { print 1 > "x" }'
    - "awk 'BEGIN { print 1,\n2 > \"x\" }'"
    - echo $KEY

- name: a grant that nothing may follow
  role:
    commands: {allow: [npm run build $, make $, python3 $, python3 -m json.tool $]}
  allowed:
    - npm run build
    - make | head
    - python3 -m json.tool
  asks:
    - npm run build --prefix ..
    - npm run
    - make install
    - make ''
    - make $(ls)
    - make *
    - ls | xargs make
    - echo 'print(1)' | python3

- name: files that a command changes
  role: *coder
  files: {tests/sub/one.txt: "", tests/new/generated/a.py: "", tests/.gitignore: ""}
  links: {tests/linked/l: ../../README.md, tests/to-src: ../src, other-link: src/app.py}
  allowed:
    - rm -r tests/sub
    - sed -i.bak s/a/b/ src/app.py
    - sort -o src/sorted README.md
    - cp README.md src/a; cp README.md src/b
    - cp -r tests/sub src/
    - cp -r tests/new src
    - cp -r tests/linked tests/copy
    - mv tests/sub/ src
    - touch src/new.txt; cat src/*.py
    - touch tests/.gitignore; cat README.md
    - touch src/HEAD; ls
    - touch src/app.py; cat src/*.py
    - ls | tee /dev/null
    - wget https://docs.python.org/3/ x
  asks:
    - sed '-i*' s/a/b/ src/app.py
    - sed -i../a s/a/b/ src/app.py
    - cp -r tests/linked tests/copy; ls
    - rm tests/to-src/; ls
    - cp tests/to-src tests/copy; ls
    - touch tests/sub/new; cp -r tests/sub src/
    - mkdir -p tests/-n/a
    - touch tests/.gitignore; rg x tests/sub
    - git status; touch src/HEAD
    - cp /etc/hostname src/
  refused:
    - rm -r src
    - rm -r tests/linked
    - rm other-link
    - chmod -R +x src
    - sed -i s/a/b/ README.md
    - sed -i s/a/b/ src/app.py src/generated/api.py
    - sort -o README.md src/app.py
    - mv README.md src/
    - mv src/app.py .
    - mv src tests/
    - cp -r tests/new/generated src
    - cp -r tests/new/generated/ src
    - cp -r tests/new/. src
    - cp src/app.py copy.py
    - cp src/app.py src/.env
    - cp .env src/a
    - echo x > src/link.txt
    - echo x > src/GENERATED/a.py
    - echo x > SRC/a.py
    - sed -inv s/a/b/ src/.e

- name: files that a command reads
  role: *coder
  files: {docs/a.md: "", docs/.hidden/.env: "", lib/a.py: "", "-": ""}
  links: {lib/key: ../.env, lib/loop: ., tests/out: /etc/hostname, open/docs: ../docs}
  allowed:
    - rg x docs
    - grep x docs
    - grep -r x lib open
    - cd tests && grep -r x
    - rg --files
    - git log -- README.md
    - git diff HEAD
    - git show HEAD:README.md
  asks:
    - grep -R x tests
    - cat tests/out
    - git -C .. log
    - git diff /etc/hostname README.md
  refused:
    - rg --hidden x docs
    - rg -g .env -g '.*' x docs
    - rg --unknown x docs
    - rg -L x lib
    - grep -r x
    - grep -e x .env
    - grep -R x lib
    - grep -R x open
    - cat .ENV
    - git log -p .env
    - git -C src show HEAD:/.env
    - git -C secrets diff key
    - git diff docs tests
    - git add '*.md'
    - git -C tests add
    - git commit -F .env

- name: only some files are read
  role:
    files: {read: [src/, //etc/hostname], write: [src/]}
    commands: {allow: [cp]}
  allowed:
    - cat src/app.py /etc/hostname /dev/null -
    - grep -r x src/generated
  refused:
    - cat README.md
    - cat src/link.txt
    - cd src && git log
    - grep -R x src
    - cp - src/

- name: hidden files behind a link
  role:
    files: {hidden: [./keys/, ~/.ssh/], read_only: [./tests/made], write: [.]}
    commands: {allow: [touch]}
  files: {plain/keys: ""}
  links: {keys: secrets, tests/made: ../src/generated}
  allowed:
    - cat plain/keys src/generated/api.py
    - touch .sshx secrets2
  asks:
    - cat ~/notes
  refused:
    - cat secrets/key
    - cat keys/key
    - cat ~/.ssh/id
    - cat ~/.ssh
    - touch src/generated/a
    - touch ../outside

- name: paths start where the line has gone
  role: *coder
  files: {src/sub/.env: "", src/sub/a.txt: "", "src/q*/.env": "", "src/qq/ok": "", "src/n\nl/.env": ""}
  links: {src/deep: ../tests/x/y, tests/x/y/.keep: ../../../README.md}
  allowed:
    - cd src && cat sub/a*
    - cd src && git -C sub status
    - cat 'src/q'*/ok
    - cat $'READ'ME.md
    - echo $'a\tb'
    - cat ${PWD}/README.md
    - cat ~/../work/README.md
    - cat ~/../work/"README.md"
    - diff <(ls) README.md
    - echo "$(ls)" > src/out
    - cat src/*.py; mkdir -p src/generated/../sub
    - mkdir src/new; cat README.md
  asks:
    - cd src && touch sub/b.md && cat sub/*.md
    - cat $'READ\x4dE.md'
    - cat ~"/x"
    - x=~/a; cat $x
    - echo ${ ls; }
    - "cat {a,\nb}\"\""
    - cat <<E"F"
    - time
    - src/*.py
  refused:
    - cd src && cat sub/.e*
    - cd src && cat 'q*'/.en?
    - cd src && git -C sub diff -- .env
    - cd src && git show sub/.env
    - cd src && git diff -- sub/.env
    - cd src && git show HEAD:sub/.env
    - cd src && git diff --no-index sub qq
    - "cat 'src/n\nl/.env'"
    - "cat .e\\\nnv"
    - cat \.e\nv
    - ls >&2 > README.md
    - ls > "$(ls)" > README.md
    - if true; then cd secrets; else ls; fi; cat key
    - cd src < missing || echo x > app.py
    - cd src/deep/.. && echo x > ../../README.md

- name: denials behind other commands
  role:
    commands: {allow: [mine], trusted: [yours, ssh], ask: [git commit], deny: [git push, rm -rf, tar -c -f]}
  allowed:
    - mine git push
    - yours git push
  asks:
    - theirs git push
    - watch 'git commit'
  refused:
    - ssh host 'git push'
    - watch -n1 git push
    - watch git 'push origin'
    - rm --r --f x
    - rm x -- -rf
    - tar -- -cf x

- name: files outside, with no list to write
  role:
    files: {hidden: [.env]}
    commands: {allow: [touch, cp, mv, rm]}
  files: {src/one/a: "", ../outside/a: ""}
  links: {src/two/to-outside: ../../../outside, src/link: app.py}
  allowed:
    - touch src/new
    - rm -r src/one
  asks:
    - touch ../new
    - cp src/link src/x; cp src/app.py src/y
    - grep -R x src/two
  refused:
    - mv .env src/x

- name: words whose reading depends on quotes, links and the folder
  role:
    files: {hidden: [.env, /deep/key, "/odd/*x"], write: [src/]}
    commands: {allow: [cp, git add], deny: [tar -c -f, tool -a -bc]}
  files: {deep/key: "", deep/er/a: "", odd/ax: "", "odd/*y": "", src/plain: ""}
  links: {src/far: ../deep/er}
  allowed:
    - x='~'; cat $x
    - cat odd/'*'y*
    - cat $'src/plain'
  asks:
    - x=~/a; cat $x
    - "cat <<E'F'G\nx\nEFG"
  refused:
    - cd src/far/.. && cat key
    - cd deep && git show HEAD:key
    - cd deep && git log key
    - cat odd/'*'x odd/'a'*
    - tool -- -bc -a
