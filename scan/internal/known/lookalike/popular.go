package lookalike

import (
	"strings"
	"sync"
)

// Names are names that many people know.
type Names struct {
	list []string
	set  map[string]bool
}

func names(popular, neighbours string) func() *Names {
	return sync.OnceValue(func() *Names {
		n := &Names{list: strings.Fields(popular), set: map[string]bool{}}
		for name := range strings.FieldsSeq(neighbours) {
			n.set[name] = false
		}
		for _, name := range n.list {
			n.set[name] = true
		}
		return n
	})
}

// Has reports whether the name is a popular one.
func (n *Names) Has(name string) bool { return n.set[name] }

// Imitated returns the popular name that a name is a slip away from, or "". The
// slip is telling if honest names almost never differ by it.
func (n *Names) Imitated(name string) (original string, isTelling bool) {
	const shortestTelling, shortestOther = 5, 7
	if _, isKnown := n.set[name]; isKnown || len(name) < shortestTelling {
		return "", false
	}
	for corrected := range Corrections(name) {
		if n.set[corrected] && len(corrected) >= shortestTelling {
			return corrected, true
		}
	}
	for _, popular := range n.list {
		// Honest relatives differ in their first letter, or by a last one: preact, psycopg2.
		if len(popular) >= shortestOther && name[0] == popular[0] && OneSlip(name, popular) && !strings.HasPrefix(name, popular) && !endsInDigit(name) && !endsInDigit(popular) {
			return popular, false
		}
	}
	return "", false
}

func endsInDigit(name string) bool { return name[len(name)-1]-'0' < 10 }

// Python are popular packages on PyPI, by their normalised names.
var Python = names(`
aiohttp alembic ansible anthropic anyio asyncpg attrs awscli azure-identity bandit bcrypt beautifulsoup4 biopython black boto3
botocore celery certifi cffi chardet charset-normalizer click colorama coverage cryptography cython datasets discord-py django
djangorestframework docker duckdb elasticsearch fastapi fastmcp filelock flake8 flask gevent gitpython google-api-python-client
google-auth google-genai gradio grpcio gunicorn httpx huggingface-hub imageio ipython isort jellyfish jinja2 jsonschema jupyter
keras kubernetes langchain langgraph lightgbm litellm loguru lxml markdown markitdown markupsafe matplotlib mcp mypy networkx nltk
numpy openai opencv-python openpyxl packaging pandas paramiko pdfplumber pexpect pillow pip platformdirs playwright plotly poetry
polars pre-commit protobuf psutil psycopg2 psycopg2-binary pyarrow pyautogui pycryptodome pydantic pygame pygments pyinstaller pyjwt
pylint pymongo pymupdf pymysql pyopenssl pyparsing pypdf pyperclip pyserial pytesseract pytest pytest-asyncio pytest-cov
python-dateutil python-docx python-dotenv python-pptx pytz pyyaml redis regex reportlab requests rich ruff scikit-image scikit-learn
scipy scrapy seaborn selenium sentence-transformers setuptools simplejson six spacy sqlalchemy starlette statsmodels streamlit stripe
sympy tabulate tenacity tensorflow termcolor tiktoken tokenizers toml torch torchvision tornado tqdm transformers twine typer
typing-extensions urllib3 uvicorn virtualenv web3 websocket-client websockets werkzeug wheel xgboost xlsxwriter yfinance yt-dlp
`, `websocket dataset request grpclib cchardet pymssql markdownify pyparser tabulator tokenizer transformer openapi pyinstall`)

// Node are popular packages on npm.
var Node = names(`
@anthropic-ai/claude-code @anthropic-ai/sdk @babel/core @modelcontextprotocol/sdk @openai/codex @playwright/test @types/node
angular archiver async autoprefixer axios bcrypt bluebird body-parser chalk cheerio chokidar classnames commander concurrently
cookie-parser cors create-next-app create-react-app cross-env cypress date-fns dayjs debug discord.js docx dotenv electron esbuild
eslint ethers execa express fastify firebase fs-extra glob graphql handlebars helmet husky inquirer ioredis jest jquery js-yaml jsdom
jsonwebtoken lint-staged lodash marked mermaid minimatch minimist mocha moment mongodb mongoose morgan multer mysql2 nanoid next
node-fetch nodemailer nodemon openai passport pdf-lib playwright pnpm postcss pptxgenjs prettier prisma puppeteer react react-dom
react-native react-router react-router-dom redis redux request rimraf rollup rxjs semver sequelize sharp socket.io sqlite3 storybook
stripe styled-components supertest svelte tailwindcss ts-node tsx typeorm typescript underscore uuid vercel vite vitest vue webpack
winston wrangler ws yargs yarn zod zustand
`, `classname socketio enquirer archive commandeer expresso cypher`)

// Skills are widely installed skills.
var Skills = names(`
agent-browser algorithmic-art artifacts-builder brainstorming brand-guidelines canvas-design claude-api clawhub code-review
coding-agent doc-coauthoring executing-plans find-skills frontend-design github internal-comms mcp-builder notion obsidian
playwright react-best-practices remotion-best-practices requesting-code-review security-review self-improving-agent skill-creator
skill-installer slack-gif-creator subagent-driven-development summarize systematic-debugging test-driven-development theme-factory
using-git-worktrees using-superpowers verification-before-completion web-artifacts-builder web-design-guidelines webapp-testing
writing-plans writing-skills
`, `summarise skill-curator clawdhub`)
