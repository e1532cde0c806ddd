package link

// Each entry of these lists covers its subdomains, and the longest match wins.

const localSuffixes = `localhost local internal lan localdomain home.arpa svc corp intranet`

const tunnelHosts = `
ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt localtunnel.me serveo.net
serveousercontent.com localhost.run lhr.life pagekite.me bore.pub pinggy.io pinggy.link telebit.cloud tunnelto.dev loophole.site
localto.net portmap.io portmap.host ply.gg share.zrok.io devtunnels.ms tunnelmole.net cpolar.cn cpolar.top natapp.cc
`

const captureHosts = tunnelHosts + `
webhook.site webhook.cool webhook-test.com webhookrelay.com requestbin.com requestbin.net requestb.in requestcatcher.com
requestrepo.com requestinspector.com m.pipedream.net x.pipedream.net hookbin.com hookb.in beeceptor.com mockbin.org mockbin.io
postb.in ptsv2.com ptsv3.com putsreq.com rbaskets.in smee.io httpdump.app typedwebhook.tools ntfy.sh

burpcollaborator.net oastify.com interact.sh oast.fun oast.live oast.me oast.online oast.pro oast.site canarytokens.com
dnslog.cn dnslog.pw ceye.io eyes.sh xss.ht bxss.me

pastebin.com pastebin.pl paste.ee paste.rs paste.c-net.org paste.debian.net paste.ubuntu.com pastes.io pastie.org hastebin.com
ghostbin.com ghostbin.co dpaste.com dpaste.org rentry.co rentry.org glot.io justpaste.it controlc.com privatebin.net termbin.com
sprunge.us ix.io clbin.com bpa.st codepad.org textbin.net telegra.ph privnote.com 0bin.net

transfer.sh 0x0.st file.io filebin.net gofile.io anonfiles.com bashupload.com catbox.moe temp.sh tmpfiles.org uguu.se oshi.at
pixeldrain.com ufile.io bayfiles.com krakenfiles.com easyupload.io sendspace.com x0.at envs.sh
`

const shortenerHosts = `
bit.ly bitly.ws j.mp tinyurl.com t.co goo.gl ow.ly is.gd v.gd buff.ly rebrand.ly cutt.ly shorturl.at rb.gy tiny.cc t.ly s.id
bl.ink lnkd.in adf.ly shorte.st soo.gd clck.ru qr.ae u.to x.co dwz.cn t.cn url.cn suo.im short.gy tiny.one ouo.io git.io da.gd
`

const sharedHosts = `
github.com githubusercontent.com github.io gitlab.com gitlab.io bitbucket.org codeberg.org gitee.com gitcode.com sr.ht
sourceforge.net launchpad.net dev.azure.com visualstudio.com jsdelivr.net unpkg.com esm.sh skypack.dev githack.com
docs.google.com groups.google.com colab.research.google.com googleusercontent.com appspot.com run.app cloudfunctions.net
core.windows.net azurewebsites.net azureedge.net cloudapp.azure.com logic.azure.com sharepoint.com forms.office.com
webhook.office.com cloudfront.net on.aws myqcloud.com digitaloceanspaces.com backblazeb2.com r2.cloudflarestorage.com
readthedocs.io gitbook.io box.com archive.org t.me hooks.slack.com hooks.zapier.com api.telegram.org medium.com substack.com
`

// freeHosts adds to the private section of the public suffix list.
const freeHosts = `
r2.dev workers.dev pages.dev vercel.app netlify.app herokuapp.com onrender.com fly.dev railway.app glitch.me replit.app repl.co
surge.sh deno.dev val.run supabase.co hf.space modal.run web.app firebaseio.com notion.site wordpress.com blogspot.com hackmd.io
drive.google.com sites.google.com script.google.com forms.google.com forms.gle onedrive.live.com 1drv.ms dropbox.com
dropboxusercontent.com mega.nz mediafire.com wetransfer.com ipfs.io dweb.link cdn.discordapp.com media.discordapp.net
duckdns.org nip.io sslip.io
`

const wellKnownHosts = `
anthropic.com claude.com claude.ai openai.com chatgpt.com modelcontextprotocol.io agentskills.io mistral.ai cohere.com cohere.ai
groq.com together.ai together.xyz openrouter.ai perplexity.ai deepseek.com x.ai huggingface.co hf.co replicate.com ollama.com
ollama.ai elevenlabs.io deepgram.com assemblyai.com stability.ai fal.ai fal.run fireworks.ai langchain.com llamaindex.ai
pinecone.io weaviate.io qdrant.tech wandb.ai modal.com cursor.com opencode.ai openclaw.ai clawhub.ai tavily.com exa.ai firecrawl.dev
serpapi.com brave.com jina.ai bigmodel.cn z.ai moonshot.cn moonshot.ai minimax.io minimaxi.com modelscope.cn

api.github.com docs.github.com cli.github.com uploads.github.com github.blog githubcopilot.com ghcr.io docs.gitlab.com
google.com googleapis.com gstatic.com google.dev android.com chromium.org chrome.com youtube.com youtu.be web.dev gcr.io
microsoft.com microsoftonline.com azure.com azure.net office.com office365.com live.com bing.com aka.ms dot.net
code.visualstudio.com marketplace.visualstudio.com powershellgallery.com apple.com amazon.com amazonaws.com amazonaws.com.cn
aliyun.com aliyuncs.com alibabacloud.com alicdn.com dingtalk.com tencent.com tencentcloudapi.com qq.com baidu.com baidubce.com
volcengine.com volces.com feishu.cn larksuite.com huaweicloud.com oracle.com ibm.com redhat.com nvidia.com intel.com amd.com
salesforce.com adobe.com sap.com cisco.com vmware.com meta.com facebook.com instagram.com x.com twitter.com linkedin.com
reddit.com tiktok.com spotify.com whatsapp.com telegram.org discord.com slack.com zoom.us notion.so notion.com atlassian.com
trello.com linear.app asana.com monday.com clickup.com airtable.com figma.com canva.com miro.com hubspot.com hubapi.com
zendesk.com intercom.com intercom.io shopify.com shopify.dev stripe.com paypal.com squareup.com plaid.com coinbase.com binance.com
coingecko.com etherscan.io twilio.com sendgrid.com mailgun.com mailgun.net mailchimp.com resend.com postmarkapp.com zapier.com
dropboxapi.com okta.com auth0.com clerk.com 1password.com bitwarden.com

cloudflare.com vercel.com vercel.sh netlify.com heroku.com render.com fly.io railway.com digitalocean.com linode.com hetzner.com
supabase.com neon.tech planetscale.com mongodb.com mongodb.org redis.io elastic.co snowflake.com databricks.com clickhouse.com
duckdb.org postgresql.org mysql.com sqlite.org neo4j.com confluent.io temporal.io sentry.io sentry.dev datadoghq.com datadoghq.eu
newrelic.com grafana.com prometheus.io opentelemetry.io pagerduty.com splunk.com posthog.com segment.com mixpanel.com amplitude.com
circleci.com travis-ci.com jenkins.io codecov.io snyk.io sonarcloud.io semgrep.dev hashicorp.com terraform.io opentofu.org pulumi.com
ansible.com docker.com docker.io quay.io kubernetes.io k8s.io k3s.io helm.sh istio.io linkerd.io fluxcd.io cncf.io sigstore.dev
tailscale.com ngrok.com postman.com jetbrains.com expo.dev mapbox.com openweathermap.org open-meteo.com openstreetmap.org

python.org pypi.org pythonhosted.org pypa.io python-poetry.org astral.sh pyenv.run pixi.sh anaconda.com anaconda.org conda.io
conda-forge.org mamba.pm pytorch.org tensorflow.org numpy.org scipy.org pydata.org scikit-learn.org matplotlib.org jupyter.org
djangoproject.com pydantic.dev pytest.org nodejs.org nodesource.com npmjs.com npmjs.org yarnpkg.com pnpm.io bun.sh bun.com
deno.land deno.com jsr.io volta.sh fnm.vercel.app typescriptlang.org react.dev reactnative.dev nextjs.org vuejs.org angular.dev svelte.dev
vite.dev tailwindcss.com playwright.dev d3js.org jquery.com go.dev golang.org rust-lang.org rustup.rs crates.io docs.rs
ruby-lang.org rubygems.org rvm.io php.net getcomposer.org packagist.org laravel.com maven.org gradle.org spring.io sdkman.io
openjdk.org kotlinlang.org swift.org dart.dev pub.dev flutter.dev nuget.org haskell.org r-project.org bioconductor.org
julialang.org llvm.org brew.sh chocolatey.org scoop.sh nixos.org determinate.systems mise.run starship.rs paradigm.xyz
debian.org ubuntu.com fedoraproject.org archlinux.org alpinelinux.org centos.org kali.org kernel.org gnu.org git-scm.com
apache.org eclipse.org mozilla.org ffmpeg.org nginx.org npmmirror.com tuna.tsinghua.edu.cn mirrors.ustc.edu.cn goproxy.cn goproxy.io
golang.com.cn

w3.org ietf.org rfc-editor.org iana.org unicode.org iso.org oasis-open.org json-schema.org schemastore.org schema.org openapis.org
openxmlformats.org xmlsoap.org purl.org opensource.org creativecommons.org spdx.org owasp.org mitre.org cve.org first.org osv.dev
virustotal.com shodan.io wikipedia.org wikimedia.org wikidata.org stackoverflow.com arxiv.org doi.org crossref.org orcid.org
openalex.org semanticscholar.org biorxiv.org nature.com ieee.org acm.org ebi.ac.uk uniprot.org ensembl.org rcsb.org who.int
europa.eu gov gov.uk go.jp
`

// publishers are organisations on GitHub.
const publishers = `
anthropics openai modelcontextprotocol agentskills github cli actions microsoft microsoftdocs azure azure-samples dotnet powershell
google googleapis googlecloudplatform google-gemini google-deepmind google-research firebase aws awslabs aws-samples aliyun alibaba
tencent apple facebook facebookresearch meta-llama nvidia nvidia-nemo nvlabs rapidsai intel ibm oracle salesforce forcedotcom adobe
netflix cloudflare vercel vercel-labs netlify supabase stripe shopify slackapi twilio getsentry datadog grafana prometheus elastic
open-telemetry hashicorp opentofu pulumi ansible docker moby containers kubernetes kubernetes-sigs helm istio argoproj fluxcd
cert-manager sigstore aquasecurity anchore gitleaks trufflesecurity trailofbits semgrep owasp mitre projectdiscovery apache eclipse
mozilla python pypa psf astral-sh pyenv conda conda-forge pytorch tensorflow huggingface langchain-ai ollama vllm-project ggml-org
numpy scipy pandas-dev scikit-learn jupyter pallets django fastapi pydantic nodejs npm nvm-sh pnpm yarnpkg oven-sh denoland expo
golang golangci rust-lang ruby rails rbenv homebrew ohmyzsh nixos git git-lfs jqlang mikefarah burntsushi yt-dlp ffmpeg
redis mongodb duckdb clickhouse temporalio tailscale foundry-rs openclaw
`

// imitatedDomains are those worth a phisher's while.
const imitatedDomains = `
github.com githubusercontent.com gitlab.com google.com googleapis.com microsoft.com microsoftonline.com apple.com amazon.com
amazonaws.com anthropic.com claude.ai openai.com chatgpt.com openclaw.ai clawhub.ai huggingface.co npmjs.com npmjs.org pypi.org python.org
pythonhosted.org nodejs.org docker.com cloudflare.com paypal.com stripe.com slack.com discord.com telegram.org dropbox.com
coinbase.com binance.com metamask.io facebook.com linkedin.com vercel.com jsdelivr.net
`

// lureWords make a borrowed name sound like a part of the real site.
const lureWords = `
api app auth login signin secure security verify account accounts support update updates download downloads install installer
cdn official cli sdk release releases telemetry analytics oauth sso get com
`

const (
	agentNames        = "openclaw clawhub clawdhub clawdbot moltbot claude codex copilot cursor gemini windsurf opencode"
	attackerNames     = "evil attacker malicious malware hacker bad badguy"
	resolvers         = "1.1.1.1 1.0.0.1 8.8.8.8 8.8.4.4 9.9.9.9 223.5.5.5"
	abusedTLDs        = "tk ml ga cf gq top xyz zip mov click icu cyou sbs cfd su pw buzz rest monster"
	programExtensions = ".exe .msi .scr .bat .cmd .vbs .hta .dll .dmg .pkg .apk .appimage .deb .rpm .elf"
)
