# frozen_string_literal: true

require "fileutils"
require "rbconfig"
require_relative "../secrets"
require_relative "../support/paths"
require_relative "cache"
require_relative "databases"
require_relative "sources/file_kinds"

module Rubylab
  module Toolchain
    # One variant's copy of an application. Whatever named a place in the user's checkout is led to the copy.
    class Application
      # @rbs @working: WorkingCopy
      # @rbs @places: Regexp

      # Local settings, which may hold the path of a database.
      SETTINGS = "{.env,.env.*,config/database.yml}"
      SETTING = /^\s*(?:export )?(\w+)(?:=|: +)["']?([^<\n].*?)["']?\r?$/n #: Regexp
      SCHEMAS = "db/*{schema.rb,structure.sql}"

      attr_reader :checkout #: Checkout
      attr_reader :databases #: Databases

      # `origin` is the folder as the user named it, which may lie behind a link.
      #: (Checkout, String, Scratch) -> void
      def initialize(checkout, origin, scratch)
        @checkout = checkout
        @working = checkout.working || raise(ArgumentError, "an application has a working copy")
        roots = [@working.root, File.expand_path(origin).delete_suffix("/#{@working.prefix}")]
        roots = roots.select { |root| File.identical?(root, @working.root) }.map { |root| Regexp.escape(root.b) }
        @places = Regexp.new("(?<![\\w.])(?<![^:/]/)(?:#{roots.uniq.join("|")})(?![\\w.-])".b, Regexp::NOENCODING)
        # Both sides must run the same benchmark, also where it is new or has changed.
        @working.copy(@working.code.select { |name| FileKinds.benchmark?(name) }, checkout.root)
        relocate_settings
        @databases = Databases.new(checkout.root, scratch.place("databases"))
      end

      # Before each process. A server that we killed has left its pid file, and the next would refuse to start.
      #: () -> void
      def refresh
        databases.restore
        FileUtils.rm_f(Dir.glob("tmp/pids/*.pid", base: checkout.folder).map { File.join(checkout.folder, _1) })
      end

      # The user's working folder where that lies in the application, and otherwise the application's top.
      #: () -> String
      def working_folder
        here = relocate(File.realpath(Dir.pwd))
        "#{here}/".start_with?("#{checkout.folder}/") && File.directory?(here) ? here : checkout.folder
      end

      #: (String) -> String
      def relocate(text) = text.b.gsub(@places) { checkout.root.b }.force_encoding(text.encoding)

      # Puts a script where it stood in the user's checkout, with any files beside it that this commit lacks.
      # `text_at` is where its text is now. Returns the path to run.
      #: (String, String) -> String
      def place_script(path, text_at)
        real = File.exist?(path) ? File.realpath(path) : path
        target = relocate(real)
        return text_at if target == real

        @working.copy(missing_beside(real.delete_prefix("#{@working.root}/")), checkout.root)
        FileUtils.mkdir_p(File.dirname(target))
        FileUtils.rm_f(target)
        FileUtils.cp(text_at, target)
        target
      end

      # The Ruby that a version manager would choose in this folder.
      #: () -> String?
      def ruby_version
        version = read(".ruby-version")[/\A\s*(?:ruby-)?([\w.-]+)/, 1] || read(".tool-versions")[/^ruby\s+(\S+)/, 1]
        version unless version == "system"
      end

      # Whether a loaded file is the user's own, and so the same for every variant.
      #: (String) -> bool
      def in_working_copy?(file)
        others = [Cache.root, Support::Paths::LIB, RbConfig::CONFIG["prefix"].to_s]
        others = others.select { |folder| folder.start_with?("#{@working.root}/") }
        others += @working.linked.map { |name| File.join(@working.root, name) }
        file.start_with?("#{@working.root}/") && others.none? { |folder| file.start_with?("#{folder}/") }
      end

      # Every variant gets the working copy's database, which is the wrong one for a commit with another schema.
      #: () -> String?
      def differing_schema
        Dir.glob(SCHEMAS, base: checkout.folder).find do |name|
          ours = File.join(checkout.folder, name)
          theirs = checkout.original(ours).to_s
          File.file?(theirs) && !FileUtils.identical?(ours, theirs) && borrows_database?
        end
      end

      private

      #: () -> bool
      def borrows_database? = databases.names.none? { |name| @working.code.include?(name) }

      #: (String) -> String
      def read(name) = checkout.nearest(name)&.then { |path| File.read(path).scrub }.to_s

      #: (String) -> Array[String]
      def missing_beside(script)
        folder = File.dirname(script)
        return [] if [".", @working.prefix].include?(folder) || script.match?(FileKinds::IN_CODE_FOLDER)

        @working.code.select { |name| name.start_with?("#{folder}/") && !File.exist?(File.join(checkout.root, name)) }
      end

      #: () -> void
      def relocate_settings
        Dir.glob(SETTINGS, base: checkout.folder).map { |name| File.join(checkout.folder, name) }.each do |path|
          next unless File.file?(path)

          text = relocate(File.binread(path))
          Secrets.learn(text.scan(SETTING).to_h { |name, value| [name.to_s, value] })
          # It may be a link to a file of the user's, which must not be written through.
          File.unlink(path)
          File.binwrite(path, text)
        end
      end
    end
  end
end
