# frozen_string_literal: true

require_relative "support/paths"

module Rubylab
  # Knows what must not be published. Text.printable, Error and Storage::Scrubber all hide it through here, and
  # whatever cuts an excerpt must have passed the whole text through one of them first.
  module Secrets
    REDACTED = "{{redacted}}"
    # The Python package redacts the labels in other tools' files by the same patterns.
    SHARED = File.readlines(Support::Paths::SECRETS, chomp: true)
                 .grep_v(/\A#/).to_h { |line| [line[/\S+/].to_s, line[/ (.*)/, 1].to_s] }.freeze #: Hash[String, String]
    NAME = /SECRET|TOKEN|PASS(WORD|WD|PHRASE|CODE)|CREDENTIAL|PRIVATE|AUTHORIZATION|KEYS?(_|\z)|DSN|
            PASS(_|\z)|(\A|_)(PW|PAT|AUTH|SALT|COOKIE|WEBHOOK)(_|\z)|(?<!\A|\AOLD)PWD|\APWD_/ix #: Regexp
    # Bundler keeps a gem server's login in a variable that is named for its host.
    BUNDLER_HOST = /\ABUNDLE_(?!(BUILD|MIRROR|LOCAL|PATH|GEM)__)\w*__/ #: Regexp
    LOGIN = %r{\A[^/:\s]+:([^/].*)\z} #: Regexp
    URL_LOGIN = /#{SHARED["url_login"]}/ #: Regexp
    IN_LABEL = /(#{SHARED["password_name"]}|(?:#{SHARED["secret_name"]})(?='?(?:#{SHARED["random_value"]})))#{SHARED["value"]}/i #: Regexp
    # In a query, a flag or a connection string. A value that is computed, such as #{token}, gives nothing away.
    SETTING = /((?:(?:[?&;]|--)[\w-]{0,30}(?:token|secret|key|signature|pass|pwd)|pass(?:word|wd))=|\bBearer\ )
               (?![=~>]|['"]?[<{$\#])('[^'\n]+'|[^\s&;"'\\]+)/xi #: Regexp
    # These are as often followed by an ordinary word, as in ?key=name.
    EVERYDAY = /\A([?&;]key=|.*(sort|cache|order|group|primary|foreign)[_-]?key=|Bearer )\z/i #: Regexp
    # Letters with digits among them, or more than any word has.
    RANDOM = /\A(?=.*\d)(?=.*[[:alpha:]]).{8,}\z|\A[^\s_-]{20,}\z/m #: Regexp
    NO_SECRET = /\A(true|false|yes|no|on|off|none|null|\d{1,3}|.{0,2})\z/i #: Regexp
    # A value that is no ordinary word is hidden wherever it stands.
    DISTINCTIVE = /\A(.{8,}|(?=.*[[:alpha:]])(?=.*[^[:alpha:]]).{5,})\z/m #: Regexp
    LEARNED = {} #: Hash[String, bool] # rubocop:disable Style/MutableConstant
    # Each label and message is searched, and the environment seldom changes between two of them.
    IN_ENVIRONMENT = {} #: Hash[Array[[String, String]], Array[String]] # rubocop:disable Style/MutableConstant

    #: (String, String?) -> bool
    def self.variable?(name, value)
      return false unless value

      name.match?(NAME) || name.match?(BUNDLER_HOST) || (name.start_with?("BUNDLE_") && value.scrub.match?(LOGIN))
    end

    # Remembers the secrets among variables that are not this process's own.
    #: (env) -> void
    def self.learn(env) = values_in(env).each { |value| LEARNED[value] = true }

    # For a message, a log or a value. A password such as "admin" is hidden where it is a word by itself.
    #: (String) -> String
    def self.hide(text)
      distinctive, words = values.partition { |value| value.match?(DISTINCTIVE) }
      text = hide_all(text, distinctive)
      words.empty? ? text : text.gsub(/(?<![[:alnum:]{])#{Regexp.union(words)}(?![[:alnum:]}])/, REDACTED)
    end

    # For code too, which an ordinary word must not spoil.
    #: (String, Array[String]) -> String
    def self.hide_all(text, secrets)
      hide_values(text, secrets).gsub(SETTING) do |setting|
        name, value = Regexp.last_match&.captures.to_a.map(&:to_s) #: [String, String]
        !name.match?(EVERYDAY) || value.match?(RANDOM) ? "#{name}#{REDACTED}" : setting
      end
    end

    # A label names a row, so it loses only what can hardly be anything but a secret.
    #: (String) -> String
    def self.hide_in_label(label) = hide_values(label, values.grep(RANDOM)).gsub(IN_LABEL, "\\1#{REDACTED}")

    #: (String, Array[String]) -> String
    def self.hide_values(text, secrets)
      text = text.gsub(Regexp.union(secrets), REDACTED) if secrets.any?
      text.gsub(URL_LOGIN, REDACTED)
    end

    # Longest first, so that one which holds another is hidden whole.
    #: () -> Array[String]
    def self.values
      in_environment = IN_ENVIRONMENT[ENV.to_a] ||= values_in(ENV.to_h)
      (in_environment | LEARNED.keys).sort_by { |value| -value.size }
    end

    #: (env) -> Array[String]
    def self.values_in(env)
      found = env.flat_map do |name, given|
        value = given.to_s.dup.force_encoding(Encoding::UTF_8).scrub
        logins = value.scan(URL_LOGIN).flatten.compact
        secrets = variable?(name.scrub, given) ? [value, *logins] : logins
        secrets + secrets.filter_map { |secret| secret[LOGIN, 1] }
      end
      found.grep_v(NO_SECRET).flat_map { |secret| spellings(secret) }
    end

    # As `inspect` and a return value's text show it, as it stands in a URL, and line by line.
    #: (String) -> Array[String]
    def self.spellings(secret)
      encoded = secret.b.gsub(/[^\w.~-]/n) { |byte| format("%%%02X", byte.ord) }
      decoded = secret.b.gsub(/%\h\h/n) { |escape| escape[1..].to_s.hex.chr }.force_encoding(Encoding::UTF_8).scrub
      lines = secret.lines(chomp: true).grep(DISTINCTIVE)
      [secret, secret.inspect[1..-2].to_s, secret.gsub('"', '""'), encoded, decoded, *lines].uniq
    end
    private_class_method :hide_values, :values_in, :spellings
  end
end
