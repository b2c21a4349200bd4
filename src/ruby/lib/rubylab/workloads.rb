# frozen_string_literal: true

require "fileutils"
require_relative "errors"
require_relative "notebook/progress_bar"
require_relative "support/paths"
require_relative "toolchain/cache"
require_relative "toolchain/ruby"
require_relative "toolchain/sources/git"

module Rubylab
  # The programs in src/workloads, as options for a study.
  module Workloads
    FORUM = File.join(Support::Paths::WORKLOADS, "forum") #: String
    # OptCarrot and our console print the same three things.
    FRAMES = { metric: { name: "fps", pattern: /^fps: (\S+)/, history: /^\d+,([\d.]+)$/,
                         unit: "frames/s", better: :higher },
               check: /^checksum: (\d+)/ }.freeze #: options

    # Options of `s.command` for the CPU benchmark: our console, or OptCarrot where RUBYLAB_OPTCARROT names a checkout.
    #: (?frames: Integer, ?optcarrot: String?) -> options
    def self.cpu(frames: 180, optcarrot: ENV.fetch("RUBYLAB_OPTCARROT", nil))
      program = [File.join(Support::Paths::WORKLOADS, "console", "main.rb")]
      if optcarrot
        program = [File.join(optcarrot, "bin", "optcarrot"), "--benchmark",
                   File.join(optcarrot, "examples", "Lan_Master.nes")]
        raise Error, "#{optcarrot} is no checkout of OptCarrot: it lacks bin/optcarrot" unless File.file?(program[0])
      end
      { run: ["ruby", *program, "--frames=#{frames}", "--print-fps-history"], **FRAMES }
    end

    # Options of `s.variant` for the forum: those given, and its bundle, which is installed on first use.
    #: (**untyped) -> options
    def self.forum_variant(**options)
      # The bundle has a path of its own, and the kernel's gems are built for one Ruby only.
      env = { "GEM_HOME" => nil, "GEM_PATH" => nil, **options[:env].to_h }
      options.merge(bundle: File.join(forum_bundle(options[:ruby]), "Gemfile"), env: env)
    end

    # Options of `s.server` for the forum. One process of three threads leaves the second core to the clients.
    #: (?processes: Integer, ?threads: Integer, **untyped) -> options
    def self.forum(processes: 1, threads: 3, **options)
      { run: ["ruby", File.join(FORUM, "server.rb"), processes.to_s, threads.to_s], ready: "/up",
        reset: ["cp", forum_database, "$RUBYLAB_DATA/forum.sqlite3"], clients: processes * threads, pin: processes == 1,
        scenario: File.read(File.join(FORUM, "scenario.rb"), encoding: Encoding::UTF_8) }.merge(options)
    end

    # Makes the forum a git repository in a new folder, with its bundle and its database, and returns that folder.
    #: (String) -> String
    def self.forum_repository(folder)
      raise Error, "#{folder} exists already" if File.exist?(folder)

      installed = forum_bundle(nil)
      FileUtils.cp_r(FORUM, folder)
      FileUtils.mkdir_p(%w[.bundle data].map { |name| File.join(folder, name) })
      FileUtils.cp(File.join(installed, "Gemfile.lock"), folder)
      FileUtils.cp(forum_database, File.join(folder, "data"))
      File.write(File.join(folder, ".bundle", "config"), "---\nBUNDLE_PATH: #{File.join(installed, "gems").dump}\n")
      File.write(File.join(folder, ".gitignore"), "data/\n.bundle/\n")
      author = %w[-c user.name=forum -c user.email=forum@example.com -c commit.gpgSign=false]
      [%w[init --initial-branch=main], %w[add --all], [*author, "commit", "--message=The forum"]].each do |words|
        Toolchain::Git.run("the forum cannot be made a repository", words, chdir: folder)
      end
      folder
    end

    #: (String?) -> String
    def self.forum_bundle(version)
      progress = Notebook::ProgressBar.for_installs
      ruby = Toolchain::Ruby.find(version, progress)
      content = Toolchain::Cache.digest(FORUM, ["Gemfile"])
      Toolchain::Cache.fetch("bundles", "forum", [content, *ruby.identity]) do |folder|
        FileUtils.mkdir_p(File.join(folder, ".bundle"))
        FileUtils.cp(File.join(FORUM, "Gemfile"), folder)
        File.write(File.join(folder, ".bundle", "config"), "---\nBUNDLE_PATH: gems\n")
        command = ["-e", "load Gem.bin_path('bundler', 'bundle')", "install", "--jobs=4"]
        progress.during("Installing Rails for #{ruby.name}") do
          ruby.run("the forum's gems will not install", command, chdir: folder)
        end
      end
    end

    #: () -> String
    def self.forum_database
      gemfile = File.join(forum_bundle(nil), "Gemfile")
      content = Toolchain::Cache.digest(FORUM, %w[seed.rb models.rb])
      folder = Toolchain::Cache.fetch("databases", "forum", [content]) do |place|
        FileUtils.mkdir_p(place)
        seeding = ["-rbundler/setup", File.join(FORUM, "seed.rb")]
        env = { "BUNDLE_GEMFILE" => gemfile, "RUBYLAB_DATA" => place } #: env
        Toolchain::Ruby.find(nil).run("the forum's database cannot be made", seeding, env: env)
      end
      File.join(folder, "forum.sqlite3")
    end
    private_class_method :forum_bundle, :forum_database
  end
end
