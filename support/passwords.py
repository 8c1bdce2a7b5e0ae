"""Generated passwords, and the ways in which people write one down."""

import random
import string

_LETTERS_AND_DIGITS = string.ascii_letters + string.digits
ALPHABETS = {
    "letters and digits": _LETTERS_AND_DIGITS,
    "with !@#$%^&*": _LETTERS_AND_DIGITS + "!@#$%^&*",
    "with every symbol": _LETTERS_AND_DIGITS + string.punctuation,
    "letters": string.ascii_letters,
    "small letters and digits": string.ascii_lowercase + string.digits,
    "hexadecimal": "0123456789abcdef",
    "base64": _LETTERS_AND_DIGITS + "+/",
}
# In each, § stands for the password.
EVERYDAY = [
    "DB_PASS=§",
    "export PGPASSWORD='§'",
    "  POSTGRES_PASSWORD: §",
    "      - MYSQL_ROOT_PASSWORD=§",
    "spring.datasource.password=§",
    "password = §",
    'password: str = "§"',
    'config["SECRET_KEY"] = "§"',
    '{"user": "app", "password": "§", "port": 5432}',
    "const dbPassword = '§';",
    "'password' => '§',",
    'connect(host="db", user="app", passwd="§")',
    "Server=db;Uid=app;Pwd=§;Encrypt=yes",
    "machine api.acme.io login deploy password §",
    "<password>§</password>",
    "postgres://app:§@db.acme.io:5432/app",
    "mysql -u root -p§ shop",
    "deploy --password § --verbose",
    "CREATE USER app IDENTIFIED BY '§';",
    "- name: DB_PASSWORD\n  value: §",
]
LESS_USUAL = [
    "define('DB_PASSWORD', '§');",
    'dataSource.setPassword("§");',
    'var smtpPass string = "§"',
    '#define WIFI_PSK "§"',
    "ENV ADMIN_PASSWORD §",
    "requirepass §",
    "curl -u admin:§ https://acme.io/api",
    "sshpass -p '§' ssh deploy@acme.io",
    'requests.get(url, auth=("admin", "§"))',
    'os.environ.get("DB_PASSWORD", "§")',
    "const secret = process.env.JWT_SECRET || '§'",
    '<add key="SmtpPassword" value="§" />',
    'variable "db_password" {\n  default = "§"\n}',
    "password: >-\n  §",
    "**Password:** §",
    "The admin password is §",
    '$pw = ConvertTo-SecureString "§" -AsPlainText',
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true",
    "db.acme.io:5432:shop:app:§",
    "app:§@tcp(db:3306)/shop",
]


def passwords(count, alphabet, lengths=(12, 14, 16, 20, 24, 32), seed=0):
    """Random passwords, of each length in turn."""
    chance = random.Random(seed)
    return ["".join(chance.choices(alphabet, k=lengths[index % len(lengths)])) for index in range(count)]
